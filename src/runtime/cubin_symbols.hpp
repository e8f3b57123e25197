#pragma once

#include <elf.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace whittle::runtime {

/// Returns nothing for code that is not a cubin.
std::vector<Elf64_Shdr> sections_in(std::string_view cubin);

struct CubinVariable {
  std::string symbol;
  uint64_t bytes = 0;
  size_t offset = 0;  ///< The symbol's entry stands here in the cubin.
};

/// Lists the variables that a cubin defines. The list is empty for anything but a cubin.
std::vector<CubinVariable> variables_in(std::string_view cubin);

/// Turns the definition into a reference, for which the driver must be given an address. No instruction changes.
void make_undefined(std::string& cubin, const CubinVariable& variable);

}  // namespace whittle::runtime

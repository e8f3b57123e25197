#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace whittle::compile {

/// A function or a variable that PTX defines at its top level.
struct PtxDefinition {
  enum class Kind { entry, function, variable };

  Kind kind = Kind::variable;
  std::string_view symbol;
  std::string_view text;
};

/// Reads PTX as NVRTC lays it out. The result points into `ptx`.
std::vector<PtxDefinition> read_definitions(std::string_view ptx);

/// The first PTX identifier in `text` at or after `from`, or an empty view at its end.
std::string_view next_symbol(std::string_view text, size_t from);

/// The C++ name with its parameters, or the symbol itself where it is not mangled.
std::string demangle(const std::string& symbol);

}  // namespace whittle::compile

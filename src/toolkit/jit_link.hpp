#pragma once

#include <string>
#include <vector>

#include "toolkit/installation.hpp"

namespace whittle::toolkit {

struct LinkInput {
  /// The values of nvJitLinkInputType.
  enum class Type { cubin = 1, ptx = 2, ltoir = 3, fatbin = 4, object = 5, archive = 6 };

  Type type;
  std::string name;
  std::string bytes;
};

/// The cubin and the log. Throws CompileError where the inputs do not link.
std::pair<std::string, std::string> jit_link(const Installation& installation, const std::vector<LinkInput>& inputs,
                                             const std::vector<std::string>& options);

}  // namespace whittle::toolkit

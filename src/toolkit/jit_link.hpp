#pragma once

#include <string>
#include <vector>

#include "toolkit/installation.hpp"

namespace whittle::toolkit {

struct LinkInput {
  /// These are the values of nvJitLinkInputType.
  enum class Type { cubin = 1, ptx = 2, ltoir = 3, fatbin = 4, object = 5, archive = 6 };

  Type type;
  std::string name;
  std::string bytes;
};

struct LinkOutput {
  std::string cubin;
  std::string log;
};

/// Throws CompileError if the inputs do not link.
LinkOutput jit_link(const Installation& installation, const std::vector<LinkInput>& inputs,
                    const std::vector<std::string>& options);

}  // namespace whittle::toolkit

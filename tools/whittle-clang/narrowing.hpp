#pragma once

#include "source_group.hpp"

namespace whittle::clang_tool {

struct Narrowed {
  std::vector<bool> never_chosen;  ///< This is an argument for slice::reach.
  size_t widened = 0;              ///< Clang did without this many pieces that NVRTC needed.
};

/// Takes what Clang never chooses out of the group's name-based slice, for as long as NVRTC's code stays the same.
/// Throws an Error where not even the name-based slice gives that code.
Narrowed narrow(const SourceGroup& group);

}  // namespace whittle::clang_tool

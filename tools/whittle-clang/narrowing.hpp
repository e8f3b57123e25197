#pragma once

#include "family.hpp"

namespace whittle::ahead {

struct Narrowed {
  std::vector<bool> never_chosen;  ///< For slice::reach.
  size_t widened = 0;              ///< Pieces that Clang did without and NVRTC did not.
};

/// Takes from the family's name-based slice what Clang never chooses, for as long as NVRTC's code stays the same.
/// Throws an Error where not even the name-based slice gives that code.
Narrowed narrow(const Family& family);

}  // namespace whittle::ahead

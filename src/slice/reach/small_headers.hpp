#pragma once

#include "slice/reach/reach.hpp"

namespace whittle::slice {

/// NVRTC parses this many tokens in about the time that it takes to load.
inline constexpr size_t kMaxSmallHeaderTokens = 30'000;

/// Tells whether the user has headers, with at most that many tokens in all.
bool has_small_headers(const Unit& unit);

/// The user's *own text* is the source, and the user's headers unless they are as large as a library.
inline Origin least_origin_of_own_text(const Unit& unit) {
  return has_small_headers(unit) ? Origin::user : Origin::main;
}

/// Unused code can act on the rest by instantiating a template first, and only types tell whether it does. If the
/// user's headers are small, there is no need to tell: this returns all of their pieces that can lead to a template of
/// the user's for which the first use may matter. In a large library that would be nearly everything, so there it
/// returns nothing. Pieces that are roots already are left out.
std::vector<PieceId> find_first_users_in_small_headers(const Unit& unit, const Slice& slice,
                                                       const std::vector<bool>& barred);

}  // namespace whittle::slice

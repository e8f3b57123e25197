#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "slice/reach/reach.hpp"

namespace whittle::slice {

/// Reads the cross-reference listing that NVRTC wrote for a slice, and returns the open pieces whose bodies the compile
/// used, among those that could have a wire. Returns nothing if the listing is not in the form that is known.
/// `columns_are_exact` is false if an aligner laid the slice out.
std::optional<std::vector<PieceId>> find_used_bodies(const Unit& unit, const Slice& slice, std::string_view listing,
                                                     bool columns_are_exact);

}  // namespace whittle::slice

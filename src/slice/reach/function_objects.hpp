#pragma once

#include <vector>

#include "slice/symbols/unit.hpp"

namespace whittle::slice {

/// Marks, by PieceId, the function objects of headers and their classes:
///
///     struct Swap { template <class T> D void operator()(T&, T&) const; };
///     __device__ constexpr Swap swap{};
///
/// Such a variable is a root, and it needs its class. But until some other text looks up one of the two, no lookup can
/// enter the class, so the class needs none of its members. It has no data and no base, and making one runs no code.
std::vector<bool> find_function_objects(const Unit& unit);

}  // namespace whittle::slice

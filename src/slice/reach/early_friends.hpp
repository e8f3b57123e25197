#pragma once

#include <vector>

#include "slice/symbols/unit.hpp"

namespace whittle::slice {

/// Marks each function template that a class template only declares as its friend, if plain code could instantiate the
/// class before the function's own declaration. The friend would then be the first declaration, and decide the
/// function's attributes.
///
///     template <class U> struct V { template <class T> friend T f(T); };
///     int unused = sizeof(V<int>);
///     template <class T> __noinline__ T f(T x) { return x; }   // NVRTC now ignores the attribute.
std::vector<bool> find_early_friends(const Unit& unit);

}  // namespace whittle::slice

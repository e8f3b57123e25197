#pragma once

#include <vector>

#include "slice/symbols/unit.hpp"
#include "slice/syntax/tokens.hpp"

namespace whittle::slice {

/// Adds the names that the compiler looks up by itself for the token at `i`. Each operator stands for the functions
/// that may overload it, a range `for` stands for `begin` and `end`, and so on.
void add_implied_names(const Tokens& tokens, TokenIndex i, Unit& unit, std::vector<Mention>& mentions);

}  // namespace whittle::slice

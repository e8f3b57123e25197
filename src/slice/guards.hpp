#pragma once

#include <vector>

#include "slice/parser.hpp"

namespace whittle::slice {

/// The classes without which a declaration, though found by name, can never be chosen.
/// A class that no kept code spells has no objects, so such a declaration can go.
std::vector<NameId> guards_of(const Tokens& tokens, const Unit& unit, const Declaration& declaration);

}  // namespace whittle::slice

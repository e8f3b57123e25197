#pragma once

#include "slice/symbols/unit.hpp"
#include "slice/syntax/parser.hpp"

namespace whittle::slice {

/// Returns the members that are declared in the body of a class.
std::vector<Declaration> parse_members(const Tokens& tokens, Unit& unit, const Declaration& type);

/// Returns kStaysWithClass and kRedeclaringFriend, where they hold of a member of `owner`.
Traits traits_of_member(const Tokens& tokens, const Unit& unit, const Declaration& member, const Piece& owner);

}  // namespace whittle::slice

#pragma once

#include "slice/symbols/unit.hpp"
#include "slice/syntax/parser.hpp"

namespace whittle::slice {

/// Sets `piece.wire` and `piece.dependent_name`, if something can stand in for the piece's body and cannot be used
/// unnoticed. Nothing can for a plain class, a plain constexpr function or a plain function of deduced type, because
/// without its body a use in a SFINAE test would fail softly. `owner` is the piece's class, or null.
void choose_wire(const Tokens& tokens, const Unit& unit, const Declaration& declaration, const Piece* owner,
                 Piece& piece);

}  // namespace whittle::slice

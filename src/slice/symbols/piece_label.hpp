#pragma once

#include <vector>

#include "slice/symbols/unit.hpp"

namespace whittle::slice {

/// Names a piece in a way that usually outlasts edits to the others, as its PieceId does not. It is only a hint.
struct PieceLabel {
  uint32_t shape = 0;    ///< This hashes the piece's name and size.
  uint32_t ordinal = 0;  ///< This many earlier pieces have the same shape.

  auto operator<=>(const PieceLabel&) const = default;
};

/// Returns the labels in ascending order. Ids that the unit lacks are skipped.
std::vector<PieceLabel> label_pieces(const Unit& unit, const std::vector<PieceId>& pieces);
/// Returns the pieces in ascending order. Labels that the unit lacks are skipped.
std::vector<PieceId> find_labelled_pieces(const Unit& unit, const std::vector<PieceLabel>& labels);

}  // namespace whittle::slice

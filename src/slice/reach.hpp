#pragma once

#include <vector>

#include "slice/roots.hpp"

namespace whittle::slice {

struct Verdict {
  Rule rule = Rule::dropped;
  PieceId cause = kNoPiece;  ///< The kept piece that the rule started from. None for a root.

  bool is_kept() const { return rule != Rule::dropped && rule != Rule::placeholder; }
};

/// One verdict for each piece of a unit.
using Slice = std::vector<Verdict>;

/// The roots, and whatever any lookup from a kept piece can find.
Slice reach(const Unit& unit, const Policy& policy);

}  // namespace whittle::slice

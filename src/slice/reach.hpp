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

/// The roots, and whatever any lookup from a kept piece can find. `never_chosen` marks, by PieceId, what is known to
/// lose every overload resolution or template match that it takes part in. Unless it is a root, such a piece goes.
Slice reach(const Unit& unit, const Policy& policy, const std::vector<bool>& never_chosen = {});

}  // namespace whittle::slice

#pragma once

#include "slice/reach/reach.hpp"

namespace whittle::slice {

/// Returns the plain pieces of the user's headers that Rule::instantiates_early applies to, and that are not yet roots.
/// Each names a template and a class, and stands before kept text that changes what the template can find out about
/// that class: its definition, a specialization of it, or a function of it that templates call.
std::vector<PieceId> find_early_instantiators(const Unit& unit, const Slice& slice);

}  // namespace whittle::slice

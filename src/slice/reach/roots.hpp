#pragma once

#include <vector>

#include "slice/reach/policy.hpp"
#include "slice/reach/rule.hpp"
#include "slice/symbols/unit.hpp"

namespace whittle::slice {

/// Returns, for each piece, the rule that makes it a root, or Rule::dropped. No piece that is `barred` is a root.
std::vector<Rule> find_roots(const Unit& unit, const Policy& policy, const std::vector<bool>& barred);

}  // namespace whittle::slice

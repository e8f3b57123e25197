#pragma once

#include <vector>

#include "slice/reach/host_code.hpp"
#include "slice/reach/rule.hpp"
#include "slice/symbols/unit.hpp"

namespace whittle::slice {

/// Returns, for each piece, the rule that makes it a root, or Rule::dropped. Host code is one only if it launches.
std::vector<Rule> find_roots(const Unit& unit, const Policy& policy, const HostPieces& host);

}  // namespace whittle::slice

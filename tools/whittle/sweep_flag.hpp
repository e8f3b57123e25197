#pragma once

#include "whittle/tune.hpp"

namespace whittle::cli {

/// Reads text such as `TILE=16,32`. A comma inside brackets belongs to its value, as in `T=pair<int,int>,float`.
/// Throws a usage Error.
Sweep read_sweep(const std::string& sweep);

}  // namespace whittle::cli

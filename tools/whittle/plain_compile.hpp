#pragma once

#include "whittle/request.hpp"

namespace whittle::cli {

/// Returns the seconds that NVRTC alone takes, without even the bookkeeping of HeaderMode::stock.
/// The request must hold its source text.
double compile_plainly(const Request& request);

}  // namespace whittle::cli

#pragma once

#include <vector>

#include "slice/reach/policy.hpp"
#include "slice/symbols/unit.hpp"

namespace whittle::slice {

/// Tells whether the piece is a function or a variable that only the host can use.
bool is_host_code(const Piece& piece, const Policy& policy);

/// Marks, by PieceId, what cannot be in the slice of a file for nvcc even where lookup finds it: host code, and what
/// builds on parts of the host's library that have no stand-in. It marks nothing in NVRTC's own dialect.
std::vector<bool> find_barred(const Unit& unit, const Policy& policy);

}  // namespace whittle::slice

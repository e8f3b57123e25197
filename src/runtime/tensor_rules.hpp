#pragma once

#include "whittle/tensor_map.hpp"

namespace whittle::runtime {

/// Returns the layout with its strides filled in. Throws a usage Error that names the first rule which it breaks, for a
/// tensor in `bytes` of memory at `address`. The driver's own answer to any of them is "invalid argument".
TensorLayout checked_layout(TensorLayout layout, CUdeviceptr address, size_t bytes);

/// The driver's manual does not list this rule. The layout must be one that checked_layout returned.
void check_tile_fits(const TensorLayout& layout, size_t shared_bytes);

}  // namespace whittle::runtime

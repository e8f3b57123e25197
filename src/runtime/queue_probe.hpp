#pragma once

#include "whittle/kernel.hpp"

namespace whittle::runtime {

/// Returns a kernel that does nothing, with one parameter of this size, or with none for 0. It needs no NVRTC.
Kernel idle_kernel(const Context& context, size_t parameter_bytes);

}  // namespace whittle::runtime

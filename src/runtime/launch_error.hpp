#pragma once

#include "whittle/kernel.hpp"

namespace whittle::runtime {

bool has_too_many_threads(const Kernel& kernel, const LaunchConfig& config);

/// Throws the Error for a launch that the driver refused, and names the limit that it broke. The kernel's context must
/// be current.
[[noreturn]] void throw_launch_error(CUresult status, const char* call, const Kernel& kernel,
                                     const LaunchConfig& config);

}  // namespace whittle::runtime

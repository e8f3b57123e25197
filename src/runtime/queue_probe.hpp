#pragma once

#include "whittle/kernel.hpp"

namespace whittle::runtime {

/// Returns a kernel that does nothing, with one parameter of this size, or with none for 0. It needs no NVRTC.
Kernel idle_kernel(const Context& context, size_t parameter_bytes);

/// QueueCapacity::measure runs whittle-worker with this word and a device's name. The worker then prints what
/// probe_for_parent returns, which is empty if there is no such device.
inline constexpr std::string_view kProbeCommand = "probe-queue";
std::string probe_for_parent(std::string_view device_name);

}  // namespace whittle::runtime

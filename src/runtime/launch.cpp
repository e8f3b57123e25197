#include "runtime/argument_check.hpp"
#include "runtime/capture.hpp"
#include "runtime/launch_attributes.hpp"
#include "runtime/launch_error.hpp"
#include "runtime/module_state.hpp"
#include "runtime/stream_state.hpp"
#include "support/text.hpp"

namespace whittle {
namespace {

void launch_now(const toolkit::Driver& driver, const Kernel& kernel, const LaunchConfig& c, CUstream stream,
                void** values) {
  CUfunction function = kernel.state().handle;
  if (!runtime::ExtendedLaunch::is_needed(c)) {
    const CUresult status =
        driver.cuLaunchKernel.attempt(function, c.grid.x, c.grid.y, c.grid.z, c.block.x, c.block.y, c.block.z,
                                      static_cast<unsigned>(c.shared_bytes), stream, values, nullptr);
    if (status != CUDA_SUCCESS) runtime::throw_launch_error(status, "cuLaunchKernel", kernel, c);
    return;
  }
  constexpr uint64_t kPortableClusterSize = 8;
  if (uint64_t{c.cluster.x} * c.cluster.y * c.cluster.z > kPortableClusterSize) {
    driver.cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
  }
  const CUresult status =
      driver.cuLaunchKernelEx.attempt(runtime::ExtendedLaunch(c, stream).get(), function, values, nullptr);
  if (status != CUDA_SUCCESS) runtime::throw_launch_error(status, "cuLaunchKernelEx", kernel, c);
}

}  // namespace

// A launch may cost only about 100 ns more than the driver's own, so what this calls is inlined.
[[gnu::flatten]] bool Stream::submit(const Kernel& kernel, const LaunchConfig& config, Submit how,
                                     const Argument* arguments, size_t count) const {
  detail::StreamState& stream = *state_;
  detail::KernelState& function = kernel.state();
  const bool is_checked = how == Submit::checked || how == Submit::checked_if_free;
  runtime::ArgumentValues values(function.name, is_checked ? function.known_parameters() : nullptr, {arguments, count});
  if (function.context != stream.context) {
    throw Error(ErrorKind::usage,
                concat(kernel.name(), " was loaded in another context than the stream's; load it in that one too"));
  }
  const runtime::CurrentContext current(stream.context);
  if (config.shared_bytes != 0) function.allow_shared(config.shared_bytes);

  const auto send = [&] {
    for (const auto& [destination, source] : function.constant_copies)
      current->cuMemcpyDtoDAsync(destination, source.handle(), source.size(), stream.handle.get());
    launch_now(stream.context.state().driver, kernel, config, stream.handle.get(), values.pointers());
  };
  const auto send_and_count = [&] {
    send();
    if (runtime::QueueTracker* tracker = stream.tracker())
      tracker->add_launch(1 + function.constant_copies.size(), values.bytes());
  };
  if (stream.takes_launches_into_a_capture()) {
    runtime::capture_launch(stream, kernel, config, {arguments, count}, send);
  } else if (how == Submit::checked_if_free || how == Submit::typed_if_free) {
    return stream.measured_queues().submit_if_free(stream.required_tracker(), values.bytes(), send_and_count);
  } else {
    send_and_count();
  }
  return true;
}

void Stream::launch(const Kernel& kernel, const LaunchConfig& config, const std::vector<Argument>& arguments) const {
  submit(kernel, config, Submit::checked, arguments.data(), arguments.size());
}

bool Stream::try_launch(const Kernel& kernel, const LaunchConfig& config,
                        const std::vector<Argument>& arguments) const {
  return submit(kernel, config, Submit::checked_if_free, arguments.data(), arguments.size());
}

}  // namespace whittle

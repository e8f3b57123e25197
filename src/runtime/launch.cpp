#include "runtime/argument_check.hpp"
#include "runtime/capture.hpp"
#include "runtime/launch_attributes.hpp"
#include "runtime/launch_error.hpp"
#include "runtime/module_state.hpp"
#include "runtime/stream_state.hpp"
#include "support/text.hpp"

namespace whittle {
namespace {

// A launch may cost only about 100 ns more than the driver's own. The usual launch therefore runs through little code,
// and the rare cases are in functions of their own.

[[noreturn, gnu::cold, gnu::noinline]] void throw_other_context(const Kernel& kernel) {
  throw Error(ErrorKind::usage,
              concat(kernel.name(), " was loaded in another context than the stream's; load it in that one too"));
}

/// One launch, whose context is current.
struct Launch {
  detail::StreamState& stream;
  const Kernel& kernel;
  const LaunchConfig& config;
  runtime::ArgumentValues& values;

  const toolkit::Driver& driver() const { return stream.context.state().driver; }

  [[gnu::always_inline]] void send() const {
    if (!kernel.state().constant_copies.empty()) [[unlikely]]
      copy_constants();
    if (runtime::ExtendedLaunch::is_needed(config)) [[unlikely]]
      return send_extended();
    const auto& [grid, block] = std::tie(config.grid, config.block);
    const CUresult status = driver().cuLaunchKernel.attempt(
        kernel.state().handle, grid.x, grid.y, grid.z, block.x, block.y, block.z,
        static_cast<unsigned>(config.shared_bytes), stream.handle.get(), values.pointers(), nullptr);
    if (status != CUDA_SUCCESS) runtime::throw_launch_error(status, "cuLaunchKernel", kernel, config);
  }

  [[gnu::always_inline]] void send_and_count() const {
    send();
    if (runtime::QueueTracker* tracker = stream.tracker())
      tracker->add_launch(1 + kernel.state().constant_copies.size(), values.bytes());
  }

  [[gnu::noinline]] bool send_if_free() const {
    return stream.measured_queues().submit_if_free(stream.required_tracker(), values.bytes(),
                                                   [this] { send_and_count(); });
  }

  [[gnu::noinline]] void send_into_capture(std::span<const Argument> arguments) const {
    runtime::capture_launch(stream, kernel, config, arguments, [this] { send(); });
  }

  [[gnu::noinline]] void copy_constants() const {
    for (const auto& [destination, source] : kernel.state().constant_copies)
      driver().cuMemcpyDtoDAsync(destination, source.handle(), source.size(), stream.handle.get());
  }

  [[gnu::noinline]] void send_extended() const {
    constexpr uint64_t kPortableClusterSize = 8;
    CUfunction function = kernel.state().handle;
    if (uint64_t{config.cluster.x} * config.cluster.y * config.cluster.z > kPortableClusterSize)
      driver().cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
    const CUresult status = driver().cuLaunchKernelEx.attempt(
        runtime::ExtendedLaunch(config, stream.handle.get()).get(), function, values.pointers(), nullptr);
    if (status != CUDA_SUCCESS) runtime::throw_launch_error(status, "cuLaunchKernelEx", kernel, config);
  }
};

}  // namespace

bool Stream::submit(const Kernel& kernel, const LaunchConfig& config, Submit how, const Argument* arguments,
                    size_t count) const {
  detail::KernelState& function = kernel.state();
  const bool is_checked = how == Submit::checked || how == Submit::checked_if_free;
  runtime::ArgumentValues values(function.name, is_checked ? function.known_parameters() : nullptr, {arguments, count});
  if (function.context != state_->context) throw_other_context(kernel);
  const runtime::CurrentContext current(state_->context);
  if (config.shared_bytes != 0) function.allow_shared(config.shared_bytes);

  const Launch launch{*state_, kernel, config, values};
  if (state_->takes_launches_into_a_capture()) [[unlikely]] {
    launch.send_into_capture({arguments, count});
  } else if (how == Submit::checked_if_free || how == Submit::typed_if_free) [[unlikely]] {
    return launch.send_if_free();
  } else {
    launch.send_and_count();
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

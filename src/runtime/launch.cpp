#include <algorithm>
#include <array>

#include "runtime/launch_attributes.hpp"
#include "runtime/module_state.hpp"
#include "runtime/stream_state.hpp"
#include "support/text.hpp"

namespace whittle {
namespace {

std::string to_text(const Dim3& extent) { return concat(extent.x, "x", extent.y, "x", extent.z); }

[[noreturn]] void throw_launch_error(CUresult status, const Kernel& kernel, const LaunchConfig& config,
                                     const char* call) {
  const toolkit::Driver& driver = kernel.context().state().driver;
  int most_threads = 0;
  std::string limit;
  driver.cuFuncGetAttribute.attempt(&most_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel.handle());
  const uint64_t threads = uint64_t{config.block.x} * config.block.y * config.block.z;
  if (most_threads != 0 && threads > static_cast<uint64_t>(most_threads)) {
    limit = concat("; its blocks can have at most ", most_threads, " threads");
  }
  throw Error(ErrorKind::driver,
              concat("cannot launch ", kernel.name(), " with grid ", to_text(config.grid), " and block ",
                     to_text(config.block), ": ", driver.describe(status), limit),
              call, status);
}

void launch_now(const toolkit::Driver& driver, const Kernel& kernel, const LaunchConfig& c, CUstream stream,
                void** values) {
  CUfunction function = kernel.state().handle;
  if (!runtime::ExtendedLaunch::is_needed(c)) {
    const CUresult status =
        driver.cuLaunchKernel.attempt(function, c.grid.x, c.grid.y, c.grid.z, c.block.x, c.block.y, c.block.z,
                                      static_cast<unsigned>(c.shared_bytes), stream, values, nullptr);
    if (status != CUDA_SUCCESS) throw_launch_error(status, kernel, c, "cuLaunchKernel");
    return;
  }
  constexpr uint64_t kPortableClusterSize = 8;
  if (uint64_t{c.cluster.x} * c.cluster.y * c.cluster.z > kPortableClusterSize) {
    driver.cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
  }
  const CUresult status =
      driver.cuLaunchKernelEx.attempt(runtime::ExtendedLaunch(c, stream).get(), function, values, nullptr);
  if (status != CUDA_SUCCESS) throw_launch_error(status, kernel, c, "cuLaunchKernelEx");
}

}  // namespace

bool Stream::submit(const Kernel& kernel, const LaunchConfig& config, Submit how, const Argument* arguments,
                    size_t count) const {
  detail::StreamState& stream = *state_;
  if (how == Submit::checked || how == Submit::checked_if_free) kernel.check(arguments, count);
  if (kernel.state().context != stream.context) {
    throw Error(ErrorKind::usage,
                concat(kernel.name(), " was loaded in another context than the stream's; load it in that one too"));
  }
  const runtime::CurrentContext current(stream.context);
  if (config.shared_bytes != 0) kernel.state().allow_shared(config.shared_bytes);

  std::array<void*, 32> few;  // NOLINT(*-member-init): filled below, and this is the hot path
  std::vector<void*> many(count > few.size() ? count : 0);
  void** const values = many.empty() ? few.data() : many.data();
  size_t bytes = 0;
  for (size_t i = 0; i < count; ++i) {
    values[i] = const_cast<void*>(arguments[i].data);  // NOLINT(*-const-cast): the driver only reads them
    // The parameter's alignment is not known here. It is at most the largest power of two that divides its size.
    const size_t alignment = std::clamp<size_t>(arguments[i].size & -arguments[i].size, 1, 16);
    bytes = ((bytes + alignment - 1) & -alignment) + arguments[i].size;
  }
  const auto send = [&] {
    const std::vector<detail::ConstantCopy>& copies = kernel.state().constant_copies;
    for (const auto& [destination, source] : copies)
      current->cuMemcpyDtoDAsync(destination, source.handle(), source.size(), stream.handle.get());
    launch_now(stream.context.state().driver, kernel, config, stream.handle.get(), values);
    stream.last_parameter_bytes.store(bytes, std::memory_order_relaxed);
    stream.count(1 + copies.size(), bytes);
  };
  if (stream.is_capturing.load(std::memory_order_relaxed)) {
    const std::lock_guard lock(stream.capture_mutex);
    stream.captured_kernels.push_back(kernel);
  } else if (how == Submit::checked_if_free || how == Submit::typed_if_free) {
    stream.require_tracking();
    return stream.queues->submit_if_free(*stream.tracker, bytes, send);
  }
  send();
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

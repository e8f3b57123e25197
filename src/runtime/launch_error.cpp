#include "runtime/launch_error.hpp"

#include <array>
#include <utility>

#include "runtime/context_state.hpp"
#include "support/text.hpp"

namespace whittle::runtime {
namespace {

using Extents = std::array<uint64_t, 3>;

constexpr std::string_view kAxes = "xyz";

Extents extents_of(const Dim3& extent) { return {extent.x, extent.y, extent.z}; }
uint64_t product_of(const Extents& extents) { return extents[0] * extents[1] * extents[2]; }

/// `first` is the device's limit along x, which those along y and z follow.
std::string explain_extent(const Context& context, std::string_view name, const Extents& extents,
                           CUdevice_attribute first) {
  for (size_t axis = 0; axis < extents.size(); ++axis) {
    const int most = context.attribute(static_cast<CUdevice_attribute>(first + axis));
    if (extents.at(axis) == 0 || std::cmp_greater(extents.at(axis), most))
      return concat(name, ".", kAxes[axis], " must be from 1 to ", most);
  }
  return {};
}

/// Gives 0 if the driver cannot say, as after a fault.
uint64_t limit_of(const Kernel& kernel, CUfunction_attribute which) {
  int value = 0;
  kernel.context().state().driver.cuFuncGetAttribute.attempt(&value, which, kernel.handle());
  return static_cast<uint64_t>(value);
}

std::string explain_cluster(CUresult status, const Kernel& kernel, const LaunchConfig& config) {
  const Extents required{limit_of(kernel, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH),
                         limit_of(kernel, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT),
                         limit_of(kernel, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)};
  const Extents cluster = config.cluster.x != 0 ? extents_of(config.cluster) : required;
  if (cluster[0] == 0) return {};
  if (kernel.context().attribute(CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH) == 0) return "this GPU has no clusters";
  if (required[0] != 0 && cluster != required) return "the kernel is declared with a cluster of " + join(required, "x");
  const Extents grid = extents_of(config.grid);
  for (size_t axis = 0; axis < grid.size(); ++axis) {
    if (cluster.at(axis) == 0 || grid.at(axis) % cluster.at(axis) != 0)
      return concat("the cluster of ", join(cluster, "x"), " does not divide the grid along ", kAxes[axis]);
  }
  if (status != CUDA_ERROR_INVALID_CLUSTER_SIZE) return {};
  return concat("a cluster of ", product_of(cluster), " blocks is more than this GPU can run together");
}

std::string explain_launch(CUresult status, const Kernel& kernel, const LaunchConfig& config) {
  const Context& context = kernel.context();
  const uint64_t threads = product_of(extents_of(config.block));
  if (has_too_many_threads(kernel, config))
    return concat("its blocks can have at most ", limit_of(kernel, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
                  " threads");
  if (status == CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE) {
    return concat("a cooperative grid must be resident all at once, which allows ",
                  kernel.max_blocks_per_multiprocessor(static_cast<int>(threads), config.shared_bytes) *
                      context.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
                  " blocks");
  }
  std::string cause = explain_extent(context, "grid", extents_of(config.grid), CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X);
  if (cause.empty())
    cause = explain_extent(context, "block", extents_of(config.block), CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X);
  return cause.empty() ? explain_cluster(status, kernel, config) : cause;
}

}  // namespace

bool has_too_many_threads(const Kernel& kernel, const LaunchConfig& config) {
  const uint64_t most = limit_of(kernel, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  return most != 0 && product_of(extents_of(config.block)) > most;
}

void throw_launch_error(CUresult status, const char* call, const Kernel& kernel, const LaunchConfig& config) {
  const std::string cause = explain_launch(status, kernel, config);
  throw Error(ErrorKind::driver,
              concat("cannot launch ", kernel.name(), " with grid ", join(extents_of(config.grid), "x"), " and block ",
                     join(extents_of(config.block), "x"), ": ", kernel.context().state().driver.describe(status),
                     cause.empty() ? "" : "; ", cause),
              call, status);
}

}  // namespace whittle::runtime

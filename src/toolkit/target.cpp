#include "toolkit/target.hpp"

#include <set>

#include "support/log.hpp"
#include "support/text.hpp"
#include "toolkit/driver.hpp"
#include "toolkit/shared_library.hpp"
#include "whittle/error.hpp"
#include "whittle/toolkit.hpp"

namespace whittle {
namespace toolkit {
namespace {

/// NVML answers without cuInit, after which a process could no longer fork and use CUDA.
/// Its header is not part of every toolkit, so the four signatures stand here.
std::set<int> architectures_from_nvml() {
  const SharedLibrary nvml("libnvidia-ml.so.1", "it comes with NVIDIA's driver");
  std::set<int> found;
  if (nvml.require<int()>("nvmlInit_v2")() != 0) return found;
  unsigned count = 0;
  nvml.require<int(unsigned*)>("nvmlDeviceGetCount_v2")(&count);
  for (unsigned index = 0; index < count; ++index) {
    void* device = nullptr;
    int major = 0;
    int minor = 0;
    if (nvml.require<int(unsigned, void**)>("nvmlDeviceGetHandleByIndex_v2")(index, &device) == 0 &&
        nvml.require<int(void*, int*, int*)>("nvmlDeviceGetCudaComputeCapability")(device, &major, &minor) == 0) {
      found.insert(10 * major + minor);
    }
  }
  nvml.require<int()>("nvmlShutdown")();
  return found;
}

std::optional<int> detect_architecture() {
  if (Driver::is_initialised()) return Driver::get().architecture_of(0);  // Starting NVML takes milliseconds.
  try {
    if (const std::set<int> found = architectures_from_nvml(); found.size() == 1) return *found.begin();
  } catch (const Error& error) {
    log_debug(error.what());
  }
  try {
    return Driver::get().architecture_of(0);
  } catch (const Error& error) {
    log_debug(error.what());
    return std::nullopt;
  }
}

}  // namespace

Target Target::parse(std::string_view name) {
  Target target;
  target.is_virtual = name.starts_with("compute_");
  std::string_view digits = after(name, "_");
  if (digits.ends_with('a') || digits.ends_with('f')) {
    target.suffix = digits.back();
    digits.remove_suffix(1);
  }
  target.number = parse_number<int>(digits).value_or(0);
  if (target.number <= 0 || target.name() != name) {
    throw Error(ErrorKind::usage, concat("unknown target '", name, "'; write one like sm_90, sm_90a or compute_80"));
  }
  return target;
}

std::string Target::name() const { return concat(is_virtual ? "compute_" : "sm_", number, suffix); }

std::optional<int> gpu_architecture() {
  static const std::optional<int> architecture = detect_architecture();
  return architecture;
}

}  // namespace toolkit

std::string default_arch() {
  return concat("sm_", toolkit::gpu_architecture().value_or(toolkit::kFallbackArchitecture));
}

}  // namespace whittle

#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace whittle::toolkit {

/// An architecture to compile for.
struct Target {
  int number = 0;      ///< 90 for sm_90.
  std::string suffix;  ///< "a", "f" or empty.
  bool is_virtual = false;

  /// Throws a usage Error unless `name` is like sm_90, sm_90a or compute_100f.
  static Target parse(std::string_view name);
  std::string name() const;
};

/// The oldest architecture that every supported NVRTC accepts.
inline constexpr int kFallbackArchitecture = 75;

/// The first GPU's architecture. It leaves the driver uninitialised unless the machine has unlike GPUs.
std::optional<int> gpu_architecture();

}  // namespace whittle::toolkit

#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace whittle::toolkit {

/// An architecture to compile for.
struct Target {
  int number = 0;      ///< This is 90 for sm_90.
  std::string suffix;  ///< This is "a", "f" or empty.
  bool is_virtual = false;

  /// Throws a usage Error unless `name` is like sm_90, sm_90a or compute_100f.
  static Target parse(std::string_view name);
  std::string name() const;
};

/// This is the oldest architecture that every supported NVRTC accepts.
inline constexpr int kFallbackArchitecture = 75;

/// Returns the first GPU's architecture. It leaves the driver uninitialised, unless the machine's GPUs differ.
std::optional<int> gpu_architecture();

}  // namespace whittle::toolkit

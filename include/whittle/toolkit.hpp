#pragma once

#include <string>
#include <vector>

namespace whittle {

/// The NVRTC that a Compiler uses.
struct ToolkitInfo {
  std::string library{};
  std::string found_through{};  ///< "CUDA_HOME", "a pip package", ...
  int major = 0;
  int minor = 0;
  std::vector<std::string> include_dirs{};  ///< Empty where the toolkit's headers are not installed.
  std::vector<int> architectures{};         ///< 75, 80, ...
  std::string slicing_problem{};            ///< Empty where headers can be sliced.
};

/// The target of a request that names none: the first GPU's, or sm_75 without a GPU.
std::string default_arch();

/// Whittle's version, as "major.minor.patch".
std::string version();

/// The text of intrinsics.h, for use with plain NVRTC.
std::string minimal_header();

}  // namespace whittle

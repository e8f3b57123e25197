#pragma once

#include <string>
#include <vector>

namespace whittle {

/// The NVRTC that a Compiler uses.
struct ToolkitInfo {
  std::string library{};
  std::string found_through{};  ///< This is a phrase such as "CUDA_HOME" or "a pip package".
  int major = 0;
  int minor = 0;
  std::vector<std::string> include_dirs{};  ///< This is empty if the toolkit's headers are not installed.
  std::vector<int> architectures{};         ///< These are numbers such as 75 and 80.
  std::string slicing_problem{};            ///< This is empty if headers can be sliced.
};

/// Returns the target of a request that names none: the first GPU's, or sm_75 without a GPU.
std::string default_arch();

/// Returns Whittle's version, as "major.minor.patch".
std::string version();

/// Returns the text of intrinsics.h, for use with plain NVRTC.
std::string minimal_header();

}  // namespace whittle

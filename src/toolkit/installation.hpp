#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/digest.hpp"

namespace whittle::toolkit {

inline constexpr std::string_view kInstallNvrtc =
    "install NVRTC 12.0 or later (the CUDA toolkit, conda's cuda-nvrtc or pip's nvidia-cuda-nvrtc), "
    "or set WHITTLE_NVRTC to a libnvrtc.so";
inline constexpr std::string_view kInstallHeaders =
    "install conda's cuda-cudart-dev and cuda-cccl, or pip's nvidia-cuda-runtime and nvidia-cuda-cccl, "
    "beside NVRTC, or name their folders with -I";

/// An NVRTC on disk and what belongs to it, found without loading it.
struct Installation {
  std::string library;
  std::string builtins;  ///< Empty where none lies beside the library.
  std::vector<std::string> include_dirs;
  std::string found_through;
  Digest identity;         ///< Differs between any two builds of NVRTC, and is the same for a copy.
  std::string as_found{};  ///< `library` before its links were followed. Naming it again gives the same include_dirs.

  /// Whether this is one of include_dirs, by whatever path.
  bool is_include_dir(const std::string& folder) const;
  /// The starts of those paths in an include folder that lead to NVIDIA's headers, of this toolkit or any other, or of
  /// a copy of CCCL such as CuPy's. An empty one stands for all.
  std::vector<std::string> toolkit_parts_of(const std::string& folder) const;
};

/// `library` where it is given, else WHITTLE_NVRTC, else the first in the usual places. Throws an environment Error.
Installation find_installation(const std::string& library);

/// The toolkit's libcudadevrt.a, or empty.
std::string find_device_runtime(const Installation& installation);

/// The newest file in the toolkit's library folders whose name starts with `prefix`, or empty.
std::string find_sibling(const Installation& installation, std::string_view prefix);

}  // namespace whittle::toolkit

#pragma once

#include <mutex>
#include <optional>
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
  std::string builtins;  ///< This is empty if no such library lies beside NVRTC.
  std::vector<std::string> include_dirs;
  std::string found_through;
  Digest identity;  ///< This differs between any two builds of NVRTC, and is the same for a copy.
  /// This is `library` before its links were followed. Naming it again gives the same include_dirs.
  std::string as_found{};

  /// Tells whether the folder is one of include_dirs, by whatever path.
  bool is_include_dir(const std::string& folder) const;
  /// Returns the prefixes of the paths in `folder` that lead to NVIDIA's headers. Those may be of this toolkit, of
  /// another, or of a copy of CCCL such as CuPy's. An empty prefix stands for the whole folder.
  std::vector<std::string> toolkit_parts_of(const std::string& folder) const;
};

/// Says whether NVRTC's bundled headers stand in for those that the toolkit lacks. They are written to disk for that.
enum class BundledHeaders { used, unused };

/// Uses `library` if it is given, or else WHITTLE_NVRTC, or else the first NVRTC in the usual places. Throws an
/// environment Error.
Installation find_installation(const std::string& library, BundledHeaders bundled = BundledHeaders::used);

/// Puts the search for NVRTC off until one is needed, which a memory hit or a server's client may never do.
/// Any thread may use it.
class LazyInstallation {
 public:
  explicit LazyInstallation(std::string library, BundledHeaders bundled = BundledHeaders::used)
      : library_(std::move(library)), bundled_(bundled) {}

  /// Throws as find_installation does.
  const Installation& get();

 private:
  const std::string library_;
  const BundledHeaders bundled_;
  std::mutex mutex_;
  std::optional<Installation> found_;
};

/// Returns the path of the toolkit's libcudadevrt.a, or empty text if it has none.
std::string find_device_runtime(const Installation& installation);

/// Returns the newest file in the toolkit's library folders whose name starts with `prefix`, or empty text.
std::string find_sibling(const Installation& installation, std::string_view prefix);

}  // namespace whittle::toolkit

#pragma once

#include <string>
#include <vector>

namespace whittle::toolkit {

/// NVRTC options, sorted by what the pipeline must know of them.
struct Options {
  std::vector<std::string> include_dirs;
  std::vector<std::string> macros;  ///< These are "-DNAME=VALUE" and "-UNAME", in order.
  std::vector<std::string> pre_includes;
  std::vector<std::string> others;           ///< These are passed on as they are.
  std::vector<std::string> bundled_headers;  ///< NVRTC writes its own headers into these. They are in include_dirs.
  std::string arch;
  std::string standard;  ///< This is such as "c++20", or empty for the default.

  bool relocatable = false;
  bool link_time_optimized = false;
  bool debug = false;
  bool line_info = false;
  bool device_is_default = false;
  bool verbose_ptxas = false;
  bool has_tile_code = false;  ///< The source may have Tile kernels beside the ordinary ones.
  /// This is the first option that may make NVRTC read or write files of its own. Such a compile is neither sliced nor
  /// cached.
  std::string uses_files;

  /// Takes every spelling that NVRTC does. Throws a usage Error for an option without its value.
  void add(const std::vector<std::string>& options);
  int year_of_standard() const;
  bool has_trigraphs() const { return year_of_standard() < 2017; }
};

/// Tells whether one of Options::others is known to touch no file, and to add no output.
bool concerns_only_code(std::string_view option);
/// Tells whether one of Options::others names a file, or is unknown and has a value that could be a file's name.
bool may_use_files(std::string_view option);
/// Returns those of NVRTC's options that may stay in force after the compile, as toolkit/nvrtc_instances.hpp describes.
/// An unknown option counts as one.
std::string lasting_options(const std::vector<std::string>& options);

}  // namespace whittle::toolkit

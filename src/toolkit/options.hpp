#pragma once

#include <string>
#include <vector>

#include "support/digest.hpp"

namespace whittle::toolkit {

/// NVRTC options, sorted by what the pipeline must know of them.
struct Options {
  std::vector<std::string> include_dirs;
  std::vector<std::string> macros;  ///< These are "-DNAME=VALUE" and "-UNAME", in order.
  std::vector<std::string> pre_includes;
  std::vector<std::string> others;  ///< These are passed on as they are.
  std::string arch;

  bool relocatable = false;
  bool link_time_optimized = false;
  bool debug = false;
  bool line_info = false;
  bool device_is_default = false;
  bool verbose_ptxas = false;
  /// This is the first option that makes NVRTC read or write files of its own. Such a compile is neither sliced nor
  /// cached.
  std::string uses_files;

  /// Takes every spelling that NVRTC does. Throws a usage Error for an option without its value.
  void add(const std::vector<std::string>& options);
};

/// Tells whether one of Options::others is known to touch no file, and to add no output.
bool concerns_only_code(std::string_view option);

/// Returns the words of NVRTC_PREPEND_FLAGS and NVRTC_APPEND_FLAGS, which NVRTC may add to every compile.
std::vector<std::string> options_from_environment();
/// Hashes the same two variables as they stand.
Hasher& add_options_from_environment(Hasher& hasher);

}  // namespace whittle::toolkit

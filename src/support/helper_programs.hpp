#pragma once

#include <string>
#include <string_view>

namespace whittle {

/// Returns the path of a helper that is built and installed with Whittle, such as whittle-worker, or empty text. It
/// looks beside the running code first, so that a prefix may move. Then it looks on the program's run path, which
/// Whittle's CMake package extends, and last where the helper was to be installed.
std::string find_helper_program(std::string_view name);
/// If this code is part of the Python package, returns the folder that the package is installed in, or else empty text.
std::string own_site_packages();
/// Returns WHITTLE_WORKER, or else the helper whittle-worker.
std::string find_worker_program();

}  // namespace whittle

#pragma once

#include <string>
#include <string_view>

namespace whittle {

/// The path of a helper that is built and installed with Whittle, such as whittle-worker, or empty.
/// It is sought from where the running code is, so that a prefix may move, then on the run path
/// of the program, which the package extends, and last where it was to be installed.
std::string find_companion(std::string_view name);

}  // namespace whittle

#pragma once

#include <string>

#include "whittle/request.hpp"

namespace whittle::service {

inline constexpr size_t kMostBodyBytes = size_t{16} << 20U;
inline constexpr size_t kMostSourceHeaders = 2048;
inline constexpr size_t kMostListItems = 1024;
inline constexpr size_t kLongestName = 4096;

/// The body of POST /v1/compile, for a request that compile::pack made. Throws a usage Error.
std::string write_request(const Request& request);

/// Reads a body that nobody vouches for. The result names no file to read. Throws a usage Error.
Request read_request(std::string_view body);

}  // namespace whittle::service

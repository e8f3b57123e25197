#pragma once

#include <string>

#include "whittle/request.hpp"

namespace whittle::remote {

inline constexpr size_t kMostBodyBytes = size_t{16} << 20U;
inline constexpr size_t kMostSourceHeaders = 2048;
inline constexpr size_t kMostListItems = 1024;
inline constexpr size_t kLongestName = 4096;

/// Returns the body of POST /v1/compile, for a request that holds all its files. Throws a usage Error.
std::string write_request(Request request);

/// Reads an untrusted body. The result names no file to read. Throws a usage Error.
Request read_request(std::string_view body);

}  // namespace whittle::remote

#pragma once

#include <memory>
#include <string>

#include "support/sent_files.hpp"
#include "whittle/request.hpp"

namespace whittle::remote {

inline constexpr size_t kMostBodyBytes = size_t{16} << 20U;
inline constexpr size_t kMostSourceHeaders = 2048;
inline constexpr size_t kMostSentPaths = 4096;
inline constexpr size_t kMostListItems = 1024;
inline constexpr size_t kLongestName = 4096;

/// Returns the body of POST /v1/compile, for a request that names no file to read. Throws a usage Error.
std::string write_request(Request request, const FileListing& files = {});

struct ReceivedRequest {
  Request request;  ///< It names no file to read.
  std::shared_ptr<const SentFiles> sent;
};

/// Reads an untrusted body. Throws a usage Error.
ReceivedRequest read_request(std::string_view body);

}  // namespace whittle::remote

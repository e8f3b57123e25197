#pragma once

#include <map>
#include <string_view>

// cmake/Embed.cmake writes the file that defines these functions.

namespace whittle::headers {

/// Returns the files of headers_minimal/, by their paths in that folder.
const std::map<std::string_view, std::string_view>& embedded_headers();

/// Returns a hash of those headers and of Whittle's compiler sources. It guards what is laid out in private structs:
/// header indexes, and the messages of a worker. Images outlive a build, so their keys use cache::kResultRevision.
std::string_view build_identity();

}  // namespace whittle::headers

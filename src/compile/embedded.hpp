#pragma once

#include <map>
#include <string_view>

// Defined in a file that cmake/Embed.cmake writes.

namespace whittle::compile {

/// The files of headers_minimal/, by their path in it.
const std::map<std::string_view, std::string_view>& embedded_headers();

/// A hash of those headers and of the sources that decide what a compile gives.
std::string_view build_identity();

}  // namespace whittle::compile

#pragma once

#include <map>
#include <string_view>

namespace whittle::cli {

/// The files of kernels/, by name. Defined in a file that cmake/Embed.cmake writes.
const std::map<std::string_view, std::string_view>& example_kernels();

}  // namespace whittle::cli

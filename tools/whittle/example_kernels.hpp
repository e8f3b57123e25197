#pragma once

#include <map>
#include <string_view>

namespace whittle::cli {

/// Returns the files of kernels/, by name. cmake/Embed.cmake writes the file that defines it.
const std::map<std::string_view, std::string_view>& example_kernels();

}  // namespace whittle::cli

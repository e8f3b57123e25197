#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace whittle::image {

/// Returns "did you mean 'x'?" with at most `most` of the known names, which must not be empty.
std::string suggest(std::string_view wanted, std::vector<std::string> known, size_t most);

/// Returns "did you mean 'x'?" with the known names that are nearest to `wanted`, or says that there is no kernel.
std::string suggest_kernel(std::string_view wanted, std::vector<std::string> known);

}  // namespace whittle::image

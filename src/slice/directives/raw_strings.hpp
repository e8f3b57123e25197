#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

// On a line that has no macro, NVRTC's preprocessor writes each line break inside a raw string as `\n`, and drops one
// that follows a backslash. Compiled again, that would be another string.

namespace whittle::slice {

/// Returns the text of a file that a #line names, or an empty string if there is no such file.
using ReadNamedFile = std::function<std::string(const std::string& file)>;

/// Gives each raw string of `preprocessed` the spelling that it has in its file, or in one of `other_sources`. Throws
/// Unsliceable if there are two that it could be.
void restore_raw_strings(std::string& preprocessed, const std::vector<std::string>& other_sources,
                         const ReadNamedFile& read);

}  // namespace whittle::slice

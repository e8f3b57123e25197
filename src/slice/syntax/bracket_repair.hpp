#pragma once

#include <string>
#include <string_view>

namespace whittle::slice {

/// Adds the closing brackets that the text lacks, and takes out those that close nothing. The result must never be
/// compiled. It only shows which names a source with a typo looks up.
std::string with_balanced_brackets(std::string_view text);

}  // namespace whittle::slice

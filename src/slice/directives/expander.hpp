#pragma once

#include <optional>
#include <string>
#include <vector>

#include "slice/directives/macros.hpp"

namespace whittle::slice {

/// Preprocesses the texts in turn, as parts of one file, and leaves each token on its line. The macros at the start are
/// `predefined`, as `of_headers` has changed them.
///
/// It knows only the part of the preprocessor on which all compilers agree, and of which none warns: #define, #undef,
/// #ifdef, and uses of macros that end on their line and neither recurse nor make strings. For anything else it returns
/// nothing, and NVRTC must do the work.
std::optional<std::vector<std::string>> expand_macros(const std::vector<std::string>& texts,
                                                      const MacroTable& predefined, const MacroTable& of_headers);

/// Returns the #define line that an option such as "-DTILE=16" stands for, or an #error if NVRTC rejects its name.
std::string as_definition(std::string_view option);

}  // namespace whittle::slice

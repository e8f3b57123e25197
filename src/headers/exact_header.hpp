#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "headers/translation_unit.hpp"

namespace whittle::headers {

/// The first lines of an exact header say this much of it.
struct ExactLabel {
  std::vector<std::string> options;   ///< The header is for these TranslationUnit::code_options.
  std::vector<std::string> replaces;  ///< It replaces these names, as they stand in an #include.
};

std::string write_label(const ExactLabel& label);

/// Puts the header in place of the input's built-in header and of the includes that it replaces.
/// Throws a usage Error, which names `path`, if it is not an exact header or is for other options.
void use_exact_header(TranslationUnit& input, std::string_view header, const std::string& path);

}  // namespace whittle::headers

#pragma once

#include "headers/translation_unit.hpp"

namespace whittle::headers {

/// A source and its user's headers, all in memory, so that it compiles where those files are not.
struct SelfContainedSource {
  std::string source;
  std::map<std::string, std::string> headers;
};

/// `installation` only tells the toolkit's include folders from the user's, and may be empty. Throws a usage Error if
/// two headers would have the same name in memory.
SelfContainedSource make_self_contained(const TranslationUnit& input, const toolkit::Installation& installation);

}  // namespace whittle::headers

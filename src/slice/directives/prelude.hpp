#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace whittle::slice {

/// One step of a prelude.
struct PreludeItem {
  std::string text;
  std::string macro;  ///< Set for an unconditional #define, which matters only if the headers mention this name.
};

/// The start of a source file, up to the end of its last #include or of the #if around that.
/// Sources with the same items share a header index, whatever their plain comments and the rest of their text.
struct Prelude {
  size_t length = 0;
  size_t lines = 0;
  std::vector<PreludeItem> items;
  bool holds_code = false;  ///< Then its one item is all its text, since lines and the file's name matter.
  bool searches_own_folder = false;
};

Prelude find_prelude(std::string_view source);

}  // namespace whittle::slice

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "slice/directives/prelude.hpp"

namespace whittle::slice {

/// The names that some source files spell, or could spell by pasting tokens.
/// A macro outside it cannot change how they preprocess. It holds hashes, so it errs only towards "yes".
struct Vocabulary {
  std::vector<uint32_t> spelled;  ///< Sorted, as are the others.
  std::vector<uint32_t> pastable;
  std::vector<uint32_t> defined;  ///< The macros that the files define.
  bool is_complete = true;        ///< Otherwise some file could not be read, and any name may be in it.

  bool spells(std::string_view name) const;
  bool defines(std::string_view name) const;
  /// For each item, whether it can affect the files. Those without a macro always can.
  std::vector<bool> affected_by(const std::vector<PreludeItem>& items) const;

  friend void fields(auto& archive, Vocabulary& v) { archive(v.spelled, v.pastable, v.defined, v.is_complete); }
};

}  // namespace whittle::slice

#pragma once

#include <string>

#include "slice/emit/alignment.hpp"
#include "slice/reach/reach.hpp"

namespace whittle::slice {

/// Text that starts further right than this is not padded to its column. On one long line that would take quadratic
/// space.
inline constexpr uint32_t kWidestPadding = 1024;

/// The kept pieces as C++, inside their namespaces, with every pragma that has a lasting effect.
/// #line keeps each token on its file and line. With an aligner, also in the column that it had before macros expanded.
std::string write_slice(const Unit& unit, const Slice& slice, SourceAligner* aligner = nullptr);

/// A written slice, and where its text came from.
struct MappedSlice {
  struct Copy {
    size_t offset = 0;  ///< In `text`.
    TextSpan source;    ///< In Unit::text.
  };
  std::string text;
  std::vector<Copy> copies;  ///< Ascending.
};
MappedSlice write_mapped_slice(const Unit& unit, const Slice& slice);

/// A written slice without its #line directives and blank lines. A comment names each file.
std::string make_readable(std::string_view written);

}  // namespace whittle::slice

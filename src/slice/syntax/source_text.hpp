#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "slice/syntax/names.hpp"

namespace whittle::slice {

inline constexpr size_t kMaxTextBytes = size_t{256} << 20U;
inline constexpr size_t kMaxNesting = 256;

/// The text is past a limit or is not made of whole declarations, so stock headers must serve.
struct Unsliceable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Marks a stretch of a text by its offsets.
struct TextSpan {
  uint32_t begin = 0;
  uint32_t end = 0;
};

/// From `offset` on, the text is line `line` of `file`.
struct LineMarker {
  uint32_t offset = 0;
  uint32_t file = 0;
  uint32_t line = 1;
};

/// These bits say what a name has been declared as, in any scope.
using Meanings = uint16_t;
namespace meaning {
// Members do not count for these three.
inline constexpr Meanings kType = 1U << 0U;  ///< It is a class or an enumeration, and not an alias of one.
inline constexpr Meanings kNamespace = 1U << 1U;
inline constexpr Meanings kOther = 1U << 2U;
inline constexpr Meanings kAtNamespaceScope = kType | kNamespace | kOther;

inline constexpr Meanings kTemplate = 1U << 3U;
inline constexpr Meanings kVirtual = 1U << 4U;
inline constexpr Meanings kEnumeration = 1U << 5U;
inline constexpr Meanings kFunction = 1U << 6U;      ///< It is a function that needs no object.
inline constexpr Meanings kCompoundType = 1U << 7U;  ///< It is a type that may be more than a number.
inline constexpr Meanings kAlignedAlias = 1U << 8U;
inline constexpr Meanings kMakesLambda = 1U << 9U;    ///< Each use of this template may make the type of a lambda.
inline constexpr Meanings kValue = 1U << 10U;         ///< It is a variable or an enumerator.
inline constexpr Meanings kAlias = 1U << 11U;         ///< An alias or a using-declaration has this name.
inline constexpr Meanings kPointsToCode = 1U << 12U;  ///< An object of this type may point to a function.
inline constexpr Meanings kKernelTemplate = 1U << 13U;
inline constexpr Meanings kVolatileAlias = 1U << 14U;  ///< It may name a volatile type.
}  // namespace meaning

/// Holds preprocessed text, with the names, files and pragmas that were found in it.
struct SourceText {
  std::string text;
  NameTable names;
  std::vector<Meanings> meanings;  ///< This is indexed by NameId.
  std::vector<std::string> files;
  std::vector<LineMarker> markers;
  std::vector<TextSpan> lasting_pragmas;  ///< The effect of these outlives the declaration that they stand in.
  std::vector<NameId> pragma_arguments;   ///< The preprocessor left these names unexpanded in pragmas.

  NameId intern(std::string_view spelling) {
    const NameId id = names.intern(spelling);
    if (meanings.size() < names.size()) meanings.resize(2 * names.size());
    return id;
  }
  /// Tells whether every declaration of the name so far has had this meaning.
  bool means_only(NameId name, Meanings wanted) const {
    return is_identifier(name) && (meanings[name] & meaning::kAtNamespaceScope) == wanted;
  }
  std::string_view text_of(TextSpan span) const {
    return std::string_view(text).substr(span.begin, span.end - span.begin);
  }
};

struct Location {
  uint32_t file = 0;
  uint32_t line = 1;
  uint32_t column = 0;  ///< This counts from 0.
};

/// Finds the file and line of offsets in a text. Asking for ascending offsets takes linear time in all.
class Locator {
 public:
  explicit Locator(const SourceText& source) : source_(source) {}
  Location at(uint32_t offset);

 private:
  const SourceText& source_;
  size_t next_marker_ = 0;
  uint32_t offset_ = 0;
  uint32_t line_start_ = 0;
  Location location_;
};

}  // namespace whittle::slice

#include "slice/directives/qualifiers.hpp"

#include <algorithm>

#include "slice/syntax/lexer.hpp"
#include "support/text.hpp"

namespace whittle::slice {
namespace {

/// Such as __LINE__ and __has_include, which no list of macros shows.
bool may_be_built_in(std::string_view name) {
  return name == "_Pragma" || name.starts_with("__has_") ||
         (name.starts_with("__") && name.size() > 2 && name[2] >= 'A' && name[2] <= 'Z');
}

/// Whether the expansion is the same wherever it stands.
bool is_fixed(std::string_view expansion, const std::function<bool(std::string_view)>& is_macro) {
  return std::ranges::all_of(lex(expansion), [&](const Lexeme& word) {
    return word.is_identifier() ? !is_macro(word.text) : word.text == "(" || word.text == ")";
  });
}

}  // namespace

std::optional<std::string> expand_qualifiers(std::string_view text, const std::vector<std::string>& expansions,
                                             const std::function<bool(std::string_view)>& is_macro) {
  // The preprocessor rewrites or checks these.
  const auto is_there = [text](std::string_view part) { return contains(text, part); };
  if (expansions.size() != kQualifiers.size() ||
      std::ranges::any_of(std::array{"/*", "??", "\r", "\\\n", "\\ "}, is_there))
    return std::nullopt;
  std::string result;
  size_t copied = 0;
  Lexer lexer(text);
  for (Lexeme word = lexer.next(); !word.at_end(); word = lexer.next()) {
    const size_t begin = lexer.offset_of(word);
    const std::string_view gap = text.substr(copied, begin - copied);
    copied = lexer.position();
    if (contains(gap, "//")) {
      result.append(static_cast<size_t>(std::ranges::count(gap, '\n')), '\n').append(gap.substr(gap.rfind('\n') + 1));
    } else {
      result += gap;
    }
    const auto qualifier = static_cast<size_t>(std::ranges::find(kQualifiers, word.text) - kQualifiers.begin());
    if (qualifier < kQualifiers.size() && is_fixed(expansions[qualifier], is_macro)) {
      result += expansions[qualifier];
      continue;
    }
    const std::string_view name = word.text.substr(word.text.rfind('"') + 1);  // A literal's suffix may be a macro too.
    const bool is_directive = word.starts_directive() && !text.substr(begin).starts_with("#pragma unroll");
    if (is_directive || qualifier < kQualifiers.size() || may_be_built_in(name) || is_macro(name)) return std::nullopt;
    result += word.text;
  }
  return result;
}

}  // namespace whittle::slice

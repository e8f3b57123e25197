#include "slice/emit/line_layout.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace whittle::slice {
namespace {

std::string unused_name(size_t& counter, const NameTable& names) {
  constexpr size_t kLetters = 26;
  for (;;) {
    std::string name(1, static_cast<char>('A' + counter % kLetters));
    for (size_t rest = counter++ / kLetters; rest != 0; rest /= kLetters)
      name += static_cast<char>('a' + rest % kLetters);
    if (names.find(name) == kNoName) return name;
  }
}

}  // namespace

std::string lay_out(std::span<const Lexeme> tokens, std::span<const SourcePosition> positions, std::string_view file,
                    const NameTable& names) {
  std::string definitions;
  std::string undefinitions;
  std::string text;
  SourcePosition at{positions[0].line, 0};
  size_t counter = 0;
  for (size_t begin = 0, end = 0; begin < tokens.size(); begin = end) {
    const SourcePosition wanted = positions[begin];
    while (end < tokens.size() && positions[end] == wanted) ++end;
    std::string word(tokens[begin].text.begin(), tokens[end - 1].text.end());
    if (wanted.is_expansion) {
      const std::string name = unused_name(counter, names);
      definitions += concat("#define ", name, " ", word, "\n");
      undefinitions += concat("#undef ", name, "\n");
      word = name;
    }
    if (wanted.line > at.line) {
      text.append(wanted.line - at.line, '\n');
      at = {wanted.line, 0};
    }
    // After a name that was too long for its place, what stood apart in the source must still do so.
    const bool stood_apart = begin > 0 && !wanted.is_expansion && !positions[begin - 1].is_expansion &&
                             tokens[begin - 1].text.end() != tokens[begin].text.begin();
    const bool would_merge = at.column > 0 && lex(text.back() + word).size() < 2 &&
                             (wanted.is_expansion || positions[begin - 1].is_expansion);
    const size_t padding = std::max<size_t>(wanted.column - std::min(wanted.column, at.column),
                                            (stood_apart && at.column > 0) || would_merge ? 1 : 0);
    text.append(padding, ' ').append(word);
    at.column += static_cast<uint32_t>(padding + word.size());
  }
  return concat("\n", definitions, "#line ", positions[0].line, " ", quote(file), "\n", text, "\n", undefinitions);
}

}  // namespace whittle::slice

#include "slice/syntax/bracket_repair.hpp"

#include "slice/syntax/lexer.hpp"
#include "slice/syntax/source_text.hpp"

namespace whittle::slice {

std::string with_balanced_brackets(std::string_view text) {
  constexpr std::string_view kOpeners = "([{";
  constexpr std::string_view kClosers = ")]}";
  std::string result;
  std::string awaited;  // The innermost bracket comes last.
  const auto close_down_to = [&](size_t depth) {
    for (; awaited.size() > depth; awaited.pop_back()) result += awaited.back();
  };
  size_t copied = 0;
  Lexer lexer(text);
  for (Lexeme token = lexer.next(); !token.at_end(); token = lexer.next()) {
    if (token.starts_directive()) lexer.rest_of_line();
    if (const size_t kind = kOpeners.find(token.text); kind != std::string_view::npos) awaited += kClosers[kind];
    if (awaited.size() > kMaxNesting) return std::string(text);
    if (kClosers.find(token.text) == std::string_view::npos) continue;
    result += text.substr(copied, lexer.offset_of(token) - copied);
    copied = lexer.position();
    // A round or square bracket that is left over does not end the block that it stands in.
    const size_t match = awaited.find_last_of(std::string{token.text[0], '}'});
    if (match != std::string::npos && awaited[match] == token.text[0]) close_down_to(match);
  }
  result.append(text.substr(copied)).push_back('\n');
  close_down_to(0);
  return result + ";";
}

}  // namespace whittle::slice

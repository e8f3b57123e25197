#include "slice/directives/plain_lines.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace whittle::slice {
namespace {

/// The lexer takes a backslash at the end of a line for a blank, which is right only where it cannot split a token.
void require_plain_splices(std::string_view text) {
  for (size_t at = 0; (at = text.find("\\\n", at + 1)) != std::string_view::npos;)
    require_plain(contains(" \t(){};,", text.substr(at - 1, 1)));
}

bool are_plain_comments(std::string_view gap) {
  if (contains(gap, "\xff")) return false;  // NVRTC takes this byte for the end of the file.
  for (size_t start = 0; (start = gap.find('/')) != std::string_view::npos;) {
    const std::string_view closer = gap[start + 1] == '/' ? "\n" : "*/";
    gap.remove_prefix(start + 2);
    const std::string_view comment = before(gap, closer);
    const bool is_plain =
        closer == "\n" ? !trim(comment).ends_with('\\') : contains(gap, closer) && gap.find("/*") > comment.size();
    if (!is_plain) return false;
    gap = after(gap, closer);
  }
  return true;
}

/// A plain literal is closed on its line. It has no prefix or suffix, which an older dialect would take for a name.
bool is_plain_literal(std::string_view literal) {
  size_t at = 1;
  while (at < literal.size() && literal[at] != literal[0]) at += literal[at] == '\\' ? 2 : 1;
  return contains("\"'", literal.substr(0, 1)) && at + 1 == literal.size() && literal != "''" &&
         !contains(literal, "\n");
}

/// Compilers disagree on where the number ends in `0x1e+N`, and dialects on `1'000`.
bool is_plain_number(std::string_view number) {
  const size_t sign = number.find_first_of("+-");
  const std::string_view exponent = sign == std::string_view::npos ? "" : number.substr(sign + 1);
  const bool has_plain_exponent = exponent.find_first_not_of("0123456789fFlL") == std::string_view::npos;
  return !contains(number, "'") && has_plain_exponent && exponent.find_first_of("fFlL") != 0;
}

bool is_plain_token(const Lexeme& token) {
  if (token.kind == LexemeKind::string || token.kind == LexemeKind::character) return is_plain_literal(token.text);
  if (token.text == "module" || token.text == "import") return false;  // In C++20 these may start a directive.
  const auto is_basic = [](char c) { return c > ' ' && c <= '~' && c != '\\' && c != '$' && c != '@' && c != '`'; };
  return std::ranges::all_of(token.text, is_basic) && !token.text.starts_with("%:") &&
         (token.kind != LexemeKind::number || is_plain_number(token.text));
}

}  // namespace

std::vector<PlainLine> read_plain_lines(std::string_view text) {
  require_plain(text.find_first_of("\r\f\v\xff") == std::string_view::npos && !has_trigraph(text));
  require_plain_splices(text);
  std::vector<PlainLine> lines;
  Lexer lexer(text);
  for (size_t end = 0;; end = lexer.position()) {
    const Lexeme token = lexer.next();
    const std::string_view gap = text.substr(end, lexer.offset_of(token) - end);
    require_plain(are_plain_comments(gap));
    if (token.at_end()) return lines;
    require_plain(is_plain_token(token));
    if (token.starts_line) lines.emplace_back();
    lines.back().push_back({token.kind, token.text, gap});
  }
}

bool has_plain_comments(std::string_view text) {
  Lexer lexer(text);
  for (size_t end = 0;; end = lexer.position()) {
    const Lexeme token = lexer.next();
    if (!are_plain_comments(text.substr(end, lexer.offset_of(token) - end))) return false;
    if (token.at_end()) return true;
  }
}

std::string without_comments(std::string_view gap) {
  gap.remove_prefix(gap.rfind('\n') + 1);
  std::string blanks;
  for (; contains(gap, "*/"); gap = after(gap, "*/"))
    blanks += concat(gap.substr(0, gap.find_first_not_of(" \t")), " ");
  return blanks += gap;
}

}  // namespace whittle::slice

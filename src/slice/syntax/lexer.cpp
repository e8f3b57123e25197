#include "slice/syntax/lexer.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace whittle::slice {
namespace {

constexpr size_t kNone = std::string_view::npos;

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

constexpr auto kIdentifierBytes = [] {
  std::array<bool, 256> table{};
  for (size_t c = 0; c < table.size(); ++c) {
    table[c] =
        (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '$' || c >= 0x80;
  }
  return table;
}();

bool in_identifier(char c) { return kIdentifierBytes[static_cast<unsigned char>(c)]; }

bool is_encoding_prefix(std::string_view text) { return text == "L" || text == "u" || text == "U" || text == "u8"; }

// Longest first.
constexpr std::array<std::string_view, 32> kLongPunctuators = {
    "%:%:", "<<<", "<<=", "<=>", "->*", "...", "::", "->", "&&", "==", "!=", "<=", ">=", "||", "<<", "++",
    "--",   "+=",  "-=",  "*=",  "/=",  "%=",  "&=", "|=", "^=", ".*", "##", "<%", "%>", "<:", ":>", "%:"};

}  // namespace

size_t Lexer::splice_length() const {
  if (peek() != '\\') return 0;
  if (peek(1) == '\n') return 2;
  return peek(1) == '\r' && peek(2) == '\n' ? 3 : 0;
}

void Lexer::skip_line_comment() {
  for (;; ++at_) {
    at_ = std::min(text_.find('\n', at_), text_.size());
    const std::string_view comment = text_.substr(0, at_);
    if (at_ == text_.size() || !(comment.ends_with('\\') || comment.ends_with("\\\r"))) return;
  }
}

void Lexer::skip_blanks(bool within_line) {
  while (at_ < text_.size()) {
    const char c = text_[at_];
    if (c == ' ' || c == '\t' || c == '\r' || c == '\f' || c == '\v') {
      ++at_;
    } else if (c == '\n' && !within_line) {
      at_line_start_ = true;
      ++at_;
    } else if (c == '/' && peek(1) == '/') {
      skip_line_comment();
    } else if (c == '/' && peek(1) == '*') {
      const size_t close = text_.find("*/", at_ + 2);
      at_ = close == kNone ? text_.size() : close + 2;
    } else if (const size_t splice = splice_length()) {
      at_ += splice;
    } else {
      return;
    }
  }
}

void Lexer::skip_identifier() {
  while (in_identifier(peek()) || (peek() == '\\' && (peek(1) == 'u' || peek(1) == 'U'))) ++at_;
}

void Lexer::skip_number() {
  for (++at_;; ++at_) {
    const char c = peek();
    const char previous = text_[at_ - 1];
    const bool exponent_sign = (c == '+' || c == '-') && std::string_view("eEpP").find(previous) != kNone;
    if (!in_identifier(c) && c != '.' && !exponent_sign && !(c == '\'' && in_identifier(peek(1)))) return;
  }
}

LexemeKind Lexer::skip_quoted() {
  const char delimiter = text_[at_++];
  // An unclosed quote ends with its line, as in `#error don't` or a skipped block.
  while (at_ < text_.size() && peek() != '\n') {
    const char c = peek();
    at_ = std::min(at_ + (c == '\\' ? std::max<size_t>(splice_length(), 2) : 1), text_.size());
    if (c == delimiter) break;
  }
  skip_identifier();
  return delimiter == '"' ? LexemeKind::string : LexemeKind::character;
}

bool Lexer::skip_raw_string() {
  constexpr size_t kLongestDelimiter = 16;
  const size_t length = text_.substr(at_ + 1, kLongestDelimiter + 1).find('(');
  if (length == kNone) return false;
  const std::string closer = ")" + std::string(text_.substr(at_ + 1, length)) + '"';
  const size_t close = text_.find(closer, at_ + length + 2);
  at_ = close == kNone ? text_.size() : close + closer.size();
  skip_identifier();
  return true;
}

void Lexer::skip_punctuator() {
  const char c = peek();
  const bool always_single = c == '(' || c == ')' || c == ',' || c == ';' || c == '{' || c == '}';
  const bool opens_global_name = c == '<' && peek(1) == ':' && peek(2) == ':' && peek(3) != ':' && peek(3) != '>';
  if (!always_single && !opens_global_name && peek(1) != ' ' && !in_identifier(peek(1))) {
    for (const std::string_view candidate : kLongPunctuators) {
      if (candidate[0] != c || !text_.substr(at_).starts_with(candidate)) continue;
      at_ += candidate.size();
      return;
    }
  }
  ++at_;
}

LexemeKind Lexer::skip_token() {
  const size_t start = at_;
  if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) {
    skip_number();
    return LexemeKind::number;
  }
  skip_identifier();
  if (peek() == '"' || peek() == '\'') {
    const std::string_view prefix = text_.substr(start, at_ - start);
    if (prefix.empty() || is_encoding_prefix(prefix)) return skip_quoted();
    const bool raw =
        prefix == "R" || (prefix.ends_with('R') && is_encoding_prefix(prefix.substr(0, prefix.size() - 1)));
    if (raw && peek() == '"' && skip_raw_string()) return LexemeKind::string;
  }
  if (at_ > start) return LexemeKind::identifier;
  skip_punctuator();
  return LexemeKind::punctuator;
}

Lexeme Lexer::next() {
  skip_blanks(false);
  const size_t start = at_;
  const bool starts_line = at_line_start_;
  at_line_start_ = false;
  const LexemeKind kind = at_ == text_.size() ? LexemeKind::end : skip_token();
  return {kind, starts_line, text_.substr(start, at_ - start)};
}

std::vector<Lexeme> Lexer::rest_of_line() {
  std::vector<Lexeme> line;
  const bool is_directive = at_ > 0 && (text_[at_ - 1] == '#' || text_.substr(0, at_).ends_with("%:"));
  for (skip_blanks(true); at_ < text_.size() && peek() != '\n'; skip_blanks(true)) {
    const bool may_name_header =
        is_directive && line.size() == 1 && line[0].text.starts_with("include") && peek() == '<';
    const size_t close = may_name_header ? text_.find_first_of(">\n", at_) : kNone;
    if (close == kNone || text_[close] != '>') {
      line.push_back(next());
    } else {
      line.push_back({LexemeKind::string, false, text_.substr(at_, close + 1 - at_)});
      at_ = close + 1;
    }
  }
  return line;
}

std::vector<Lexeme> lex(std::string_view text) {
  std::vector<Lexeme> lexemes;
  Lexer lexer(text);
  for (Lexeme lexeme = lexer.next(); !lexeme.at_end(); lexeme = lexer.next()) lexemes.push_back(lexeme);
  return lexemes;
}

std::string join_spliced_lines(std::string_view text) {
  std::string joined;
  joined.reserve(text.size());
  for (size_t slash = text.find('\\'); slash != kNone; slash = text.find('\\')) {
    const std::string_view rest = text.substr(slash + 1);
    const size_t newline = rest.starts_with('\n') ? 1 : (rest.starts_with("\r\n") ? 2 : 0);
    joined += text.substr(0, newline != 0 ? slash : slash + 1);
    text = rest.substr(newline);
  }
  return joined += text;
}

bool has_trigraph(std::string_view text) {
  for (size_t at = text.find("??"); at != kNone; at = text.find("??", at + 1)) {
    if (text.substr(at + 2, 1).find_first_of("=/'()!<>-") != kNone) return true;
  }
  return false;
}

int first_standard_with(const Lexeme& token) {
  const std::string_view text = token.text;
  if (token.kind == LexemeKind::string || token.kind == LexemeKind::character) {
    if (text.starts_with("u8'")) return 2017;
    return text[0] == 'u' || text[0] == 'U' || text[0] == 'R' || text.starts_with("LR") ? 2011 : 0;
  }
  const auto is_unusual = [](char c) { return c == '$' || static_cast<unsigned char>(c) >= 0x80; };
  if (std::ranges::any_of(text, is_unusual)) return std::numeric_limits<int>::max();
  return token.kind == LexemeKind::number && text.find('\'') != kNone ? 2014 : 0;
}

std::string quote(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const auto octal = [byte](unsigned shift) { return static_cast<char>('0' + ((byte >> shift) & 7U)); };
    if (c == '"' || c == '\\') {
      literal += {'\\', c};
    } else if (byte < ' ' || byte > '~') {
      literal += {'\\', octal(6), octal(3), octal(0)};
    } else {
      literal += c;
    }
  }
  return literal + '"';
}

std::string unquote(std::string_view literal) {
  constexpr std::string_view kEscapes = "abfnrtv";
  constexpr std::string_view kEscaped = "\a\b\f\n\r\t\v";
  std::string text;
  const size_t end = literal.rfind('"');
  if (end == kNone) return text;
  for (size_t i = literal.find('"') + 1; i < end; ++i) {
    if (literal[i] != '\\') {
      text += literal[i];
    } else if (is_digit(literal[++i])) {
      int value = 0;
      for (const size_t last = i + 3; i < last && is_digit(literal[i]); ++i) value = value * 8 + (literal[i] - '0');
      --i;
      text += static_cast<char>(value);
    } else {
      const size_t escape = kEscapes.find(literal[i]);
      text += escape == kNone ? literal[i] : kEscaped[escape];
    }
  }
  return text;
}

}  // namespace whittle::slice

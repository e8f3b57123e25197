#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace whittle::slice {

enum class LexemeKind : uint8_t { end, identifier, number, string, character, punctuator };

struct Lexeme {
  LexemeKind kind = LexemeKind::end;
  bool starts_line = false;
  std::string_view text;

  bool at_end() const { return kind == LexemeKind::end; }
  bool is_identifier() const { return kind == LexemeKind::identifier; }
  bool starts_directive() const { return starts_line && (text == "#" || text == "%:"); }
};

/// Cuts C++, preprocessed or not, into preprocessing tokens. It accepts any bytes.
/// `>>` comes as two tokens, since it may close two template argument lists.
class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text) {}

  Lexeme next();
  /// Returns what is left of the logical line. The `<name>` of an #include is one token. The following next() starts a
  /// line.
  std::vector<Lexeme> rest_of_line();
  /// Where the next token would be sought.
  size_t position() const { return at_; }
  size_t offset_of(const Lexeme& lexeme) const { return static_cast<size_t>(lexeme.text.data() - text_.data()); }

 private:
  char peek(size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }
  size_t splice_length() const;
  void skip_blanks(bool within_line);
  void skip_line_comment();
  void skip_identifier();
  void skip_number();
  LexemeKind skip_quoted();
  bool skip_raw_string();
  void skip_punctuator();
  LexemeKind skip_token();

  std::string_view text_;
  size_t at_ = 0;
  bool at_line_start_ = true;
};

/// All the tokens of `text`.
std::vector<Lexeme> lex(std::string_view text);
/// The text with each backslash-newline removed, as the preprocessor's first step leaves it.
std::string join_spliced_lines(std::string_view text);
/// Before C++17, `??` and one more character could stand for `#`, a backslash or a bracket.
bool has_trigraph(std::string_view text);
/// Returns the year of the first standard in which NVRTC is sure to end this token where the Lexer does. It returns
/// the largest int for a name with `$` or a letter outside ASCII, since NVRTC may end such a name early in any
/// standard.
int first_standard_with(const Lexeme& token);
/// `text` as a C++ string literal, and back.
std::string quote(std::string_view text);
std::string unquote(std::string_view literal);

}  // namespace whittle::slice

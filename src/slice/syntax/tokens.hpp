#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "slice/syntax/source_text.hpp"

namespace whittle::slice {

using TokenIndex = uint32_t;
/// Token 0 is padding, so its index can mean "none".
inline constexpr TokenIndex kNoToken = 0;

struct TokenRange {
  TokenIndex begin = kNoToken;
  TokenIndex end = kNoToken;

  bool empty() const { return begin == end; }
  bool holds(TokenIndex i) const { return i >= begin && i < end; }
};

struct Token {
  NameId id = kNoName;
  uint32_t begin = 0;
  uint32_t end = 0;
  TokenIndex partner = kNoToken;  ///< Of a bracket, the matching one.
};

enum class PragmaKind : uint8_t {
  attached,  ///< Belongs to the next declaration or statement, and goes where that goes.
  lasting,   ///< Changes a state, as `pack` does, so it stays in every slice.
  unknown,   ///< Treated as both.
};

struct Pragma {
  TextSpan span;
  TokenIndex next_token = kNoToken;
  PragmaKind kind = PragmaKind::unknown;
  std::vector<NameId> arguments;
  std::vector<NameId> operators;  ///< An expression in it may call these without naming them.
  bool affects_code = false;      ///< It is lasting, and not about diagnostics.
};

/// The tokens of preprocessed text, with directives set aside and brackets matched.
/// Padding at both ends lets a parser look one token back and three ahead without a check.
class Tokens {
 public:
  /// Reads source.text from `begin`, and adds its names, line markers and lasting pragmas to the source.
  Tokens(SourceText& source, size_t begin);

  NameId operator[](TokenIndex i) const { return tokens_[i].id; }
  const Token& token(TokenIndex i) const { return tokens_[i]; }
  TokenIndex partner(TokenIndex i) const { return tokens_[i].partner; }
  /// The token after `i`, or after the group that `i` opens.
  TokenIndex skip(TokenIndex i) const { return opens_group(tokens_[i].id) ? tokens_[i].partner + 1 : i + 1; }
  static constexpr TokenIndex first() { return 1; }
  TokenIndex end() const { return end_; }
  std::string_view text(TokenIndex i) const {
    return std::string_view(source_.text).substr(tokens_[i].begin, tokens_[i].end - tokens_[i].begin);
  }
  bool spells(TokenRange range, NameId word) const {
    return std::any_of(&tokens_[range.begin], &tokens_[range.end],
                       [word](const Token& token) { return token.id == word; });
  }
  /// The pragmas that stand directly before tokens `first` to `last`, both included.
  std::span<const Pragma> pragmas_before(TokenIndex first, TokenIndex last) const;

  /// The name that starts with the `operator` at `i`, such as "operator+=" or "operator\"\"_km", and where it ends.
  /// Conversions all have the name "operator", and end at once.
  std::pair<NameId, TokenIndex> operator_name(TokenIndex i) const;
  /// Returns ">>" or ">>=" if the tokens from `i` on spell it, and otherwise kNoName. The lexer splits those two.
  NameId shift_at(TokenIndex i) const;

  /// The parser reads some tokens again, as when it finds that a `<` opens no arguments. All reading is charged to one
  /// budget, which keeps it linear. Throws Unsliceable when that is spent.
  void charge(size_t steps) const;

 private:
  friend class Tokenizer;

  SourceText& source_;
  std::vector<Token> tokens_;
  std::vector<Pragma> pragmas_;
  TokenIndex end_ = kNoToken;
  mutable size_t budget_ = 0;
};

/// The name of the operator that a literal's suffix would call, or empty.
std::string literal_operator_of(std::string_view literal);

}  // namespace whittle::slice

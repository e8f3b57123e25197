#pragma once

#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include "slice/syntax/lexer.hpp"

namespace whittle::slice {

/// The text has something that compilers read differently, or of which NVRTC may warn.
struct NotPlain : std::exception {};

inline void require_plain(bool holds) {
  if (!holds) throw NotPlain();
}

struct SpacedToken {
  LexemeKind kind = LexemeKind::end;
  std::string_view text;
  std::string_view gap;  ///< These are the blanks and comments before the token.

  bool is_identifier() const { return kind == LexemeKind::identifier; }
};

using PlainLine = std::vector<SpacedToken>;

/// Cuts text into logical lines of tokens, which are the same in every dialect. Throws NotPlain.
std::vector<PlainLine> read_plain_lines(std::string_view text);

/// Tells whether NVRTC passes over all of the text's comments without a warning.
bool has_plain_comments(std::string_view text);

/// Returns the last line of a gap, with a blank for each comment.
std::string without_comments(std::string_view gap);

}  // namespace whittle::slice

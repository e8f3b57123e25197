#include "slice/emit/fingerprint.hpp"

#include <algorithm>
#include <utility>

#include "slice/syntax/lexer.hpp"
#include "support/text.hpp"

namespace whittle::slice {
namespace {

/// Calls `on_marker(words)` for each #line, and `on_token(token)` for all else. A pragma is one token.
void walk_tokens(std::string_view text, const auto& on_marker, const auto& on_token) {
  Lexer lexer(text);
  for (Lexeme token = lexer.next(); !token.at_end(); token = lexer.next()) {
    if (!token.starts_directive()) {
      on_token(token);
      continue;
    }
    const std::vector<Lexeme> words = lexer.rest_of_line();
    if (words.size() > 1 && words[0].text == "line") {
      on_marker(words);
    } else if (!words.empty()) {
      on_token({.kind = LexemeKind::string, .text = {token.text.begin(), words.back().text.end()}});
    }
  }
}

/// The lexer cuts `>>` in two, so a blank counts wherever the compiler might read two tokens as one.
bool may_merge(const Lexeme& left, const Lexeme& right) {
  const auto stands_alone = [](const Lexeme& token) { return contains("(){}[];,", token.text); };
  return left.text.end() == right.text.begin() &&
         (left.kind == LexemeKind::punctuator) == (right.kind == LexemeKind::punctuator) && !stands_alone(left) &&
         !stands_alone(right);
}

void add_tokens(Hasher& hasher, std::string_view text, std::string_view main_file, const auto& is_inserted) {
  std::string tokens;
  tokens.reserve(text.size());
  Lexeme previous;
  bool is_in_main = false;
  bool was_in_main = false;
  const auto note_file = [&](const std::vector<Lexeme>& words) {
    if (words.size() > 2) is_in_main = unquote(words[2].text) == main_file;
  };
  const auto add = [&](const Lexeme& token) {
    if (std::exchange(was_in_main, is_in_main) != is_in_main) tokens += '\n';
    if (!may_merge(previous, token)) tokens += '\0';
    previous = token;
    if (is_inserted(token)) {
      std::ranges::copy_if(token.text, std::back_inserter(tokens), [](char c) { return c < '0' || c > '9'; });
    } else {
      tokens += token.text;
    }
  };
  walk_tokens(text, note_file, add);
  hasher.add(tokens);
}

}  // namespace

void add_tokens(Hasher& hasher, std::string_view text) {
  add_tokens(hasher, text, {}, [](const Lexeme& /*token*/) { return false; });
}

void add_tokens(Hasher& hasher, const MappedSlice& written, const std::string& main_file) {
  auto copy = written.copies.begin();
  add_tokens(hasher, written.text, main_file, [&](const Lexeme& token) {
    const auto offset = static_cast<size_t>(token.text.data() - written.text.data());
    while (copy != written.copies.end() && copy->offset + (copy->source.end - copy->source.begin) <= offset) ++copy;
    return copy == written.copies.end() || offset < copy->offset;
  });
}

LineTable::LineTable(std::string_view written) : files_(1) {
  Location at;
  const char* counted_to = written.data();
  const auto on_marker = [&](const std::vector<Lexeme>& words) {
    // The directive's own line break is still to be counted.
    at.line = parse_number<uint32_t>(words[1].text).value_or(1) - 1;
    counted_to = words.back().text.end();
    if (words.size() < 3) return;
    const std::string file = unquote(words[2].text);
    if (file == files_[at.file]) return;
    at.file = static_cast<uint32_t>(std::ranges::find(files_, file) - files_.begin());
    if (at.file == files_.size()) files_.push_back(file);
  };
  walk_tokens(written, on_marker, [&](const Lexeme& token) {
    at.line += static_cast<uint32_t>(std::count(counted_to, token.text.begin(), '\n'));
    counted_to = token.text.begin();
    locations_.push_back(at);
  });
}

std::vector<uint32_t> LineTable::tokens_on(FileLine where) const {
  std::vector<uint32_t> tokens;
  for (uint32_t token = 0; token < locations_.size(); ++token) {
    if (locations_[token].line == where.line && files_[locations_[token].file] == where.file) tokens.push_back(token);
  }
  return tokens;
}

std::optional<FileLine> LineTable::line_of(const std::vector<uint32_t>& tokens) const {
  if (tokens.empty() || tokens[0] >= locations_.size()) return std::nullopt;
  const FileLine where{files_[locations_[tokens[0]].file], locations_[tokens[0]].line};
  return tokens_on(where) == tokens ? std::optional(where) : std::nullopt;
}

}  // namespace whittle::slice

#include "slice/directives/prelude.hpp"

#include <algorithm>

#include "slice/directives/plain_lines.hpp"
#include "slice/syntax/lexer.hpp"
#include "support/text.hpp"

namespace whittle::slice {
namespace {

bool depends_on_position(std::string_view directive, const std::vector<Lexeme>& words) {
  if (directive == "pragma") return words.size() < 2 || words[1].text != "once";
  // The macro that names a header could hold __LINE__ or __FILE__.
  if (directive.starts_with("include") && words.size() > 1 && words[1].is_identifier()) return true;
  return directive != "define" && std::ranges::any_of(words, [](const Lexeme& word) {
           return word.text == "__LINE__" || word.text == "__FILE__";
         });
}

/// Tells whether a condition may expand a macro, which could hold __LINE__.
bool expands_name(const std::vector<Lexeme>& words) {
  if (words[0].text != "if" && words[0].text != "elif") return false;
  for (size_t i = 1; i < words.size(); ++i) {
    const bool is_only_tested = words[i - 1].text == "defined" || (i > 1 && words[i - 2].text == "defined");
    if (words[i].is_identifier() && words[i].text != "defined" && !is_only_tested) return true;
  }
  return false;
}

/// The lexer sees neither a directive nor a comment that is spelled with a trigraph, or with a splice inside a token.
bool may_hide_directives(std::string_view source) {
  const auto may_join = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || contains("_/*%:", {&c, 1});
  };
  for (size_t at = source.find('\\', 1); at != std::string_view::npos; at = source.find('\\', at + 1)) {
    const std::string_view rest = source.substr(at + (source.substr(at).starts_with("\\\r") ? 2 : 1));
    if (rest.size() > 1 && rest[0] == '\n' && may_join(source[at - 1]) && (may_join(rest[1]) || rest[1] == '\\'))
      return true;
  }
  return contains(source, "?\?=") || contains(source, "?\?/");
}

size_t count_lines(std::string_view text) { return static_cast<size_t>(std::ranges::count(text, '\n')); }

}  // namespace

Prelude find_prelude(std::string_view source) {
  if (may_hide_directives(source)) return {source.size(), count_lines(source), {{std::string(source), {}}}, true, true};
  Prelude prelude;
  std::vector<PreludeItem> items;
  size_t item_count = 0;
  size_t depth = 0;
  size_t line = 0;
  size_t counted_to = 0;
  bool include_pending = false;
  bool seen_code = false;
  bool renumbers = false;
  Lexer lexer(source);
  for (Lexeme lexeme = lexer.next(); !lexeme.at_end(); lexeme = lexer.next()) {
    if (!lexeme.starts_directive()) {
      seen_code = true;
      continue;
    }
    const std::vector<Lexeme> words = lexer.rest_of_line();
    if (words.empty()) continue;
    const std::string_view directive = words[0].text;
    const size_t begin = lexer.offset_of(lexeme);
    PreludeItem item{
        std::string(source.substr(begin, lexer.offset_of(words.back()) + words.back().text.size() - begin)), {}};
    if (directive == "define" && depth == 0 && words.size() > 1) item.macro = words[1].text;
    if (expands_name(words)) {
      line += count_lines(source.substr(counted_to, begin - counted_to));
      counted_to = begin;
      item.text += concat(" // ", line);
    }
    items.push_back(std::move(item));
    if (directive.starts_with("if")) ++depth;
    if (directive == "endif" && depth > 0) --depth;
    seen_code |= depends_on_position(directive, words);
    renumbers |= directive == "line" || words[0].kind == LexemeKind::number;
    if (directive.starts_with("include")) {
      include_pending = true;
      prelude.searches_own_folder |= words.size() < 2 || !words[1].text.starts_with('<');
    }
    if (include_pending && depth == 0) {
      include_pending = false;
      prelude.length = std::min(lexer.position() + 1, source.size());
      // After a #line, the rest of the file could not be given its line numbers apart from the prelude.
      if (renumbers) prelude.length = source.size();
      prelude.holds_code = seen_code || renumbers;
      item_count = items.size();
    }
  }
  const std::string_view text = source.substr(0, prelude.length);
  prelude.lines = count_lines(text);
  prelude.holds_code |= !has_plain_comments(text);
  items.resize(item_count);
  prelude.items = prelude.holds_code ? std::vector<PreludeItem>{{std::string(text), {}}} : std::move(items);
  // A quoted __has_include looks beside the file too.
  prelude.searches_own_folder |= std::ranges::any_of(prelude.items, [](const PreludeItem& item) {
    return item.macro.empty() && item.text.find('"') != std::string::npos;
  });
  return prelude;
}

}  // namespace whittle::slice

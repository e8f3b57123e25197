#include "slice/directives/raw_strings.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "slice/symbols/unit.hpp"
#include "slice/syntax/lexer.hpp"
#include "support/text.hpp"

namespace whittle::slice {
namespace {

/// This is far quicker than lexing, and few texts pass it.
bool may_have_raw_string(std::string_view text) {
  constexpr size_t kLongestDelimiter = 16;
  for (size_t at = text.find("R\""); at != std::string_view::npos; at = text.find("R\"", at + 1)) {
    const std::string_view start = text.substr(at + 2, kLongestDelimiter + 1);
    if (contains(start, "(") && before(start, "(").find_first_of(" )\\\n") == std::string_view::npos) return true;
  }
  return false;
}

bool is_raw_string(const Lexeme& token) {
  return token.kind == LexemeKind::string && before(token.text, "\"").ends_with('R');
}

/// Returns what a raw string and the preprocessor's form of it have in common.
std::string without_line_breaks(std::string_view literal) {
  std::string rest(literal);
  std::erase_if(rest, [](char c) { return c == '\\' || c == 'n' || c == '\r' || c == '\n'; });
  return rest;
}

using Spellings = std::map<std::string, std::set<std::string>>;

void add_spellings(std::string_view source, Spellings& spellings) {
  Lexer lexer(source);
  bool is_in_directive = false;
  for (Lexeme token = lexer.next(); !token.at_end(); token = lexer.next()) {
    if (token.starts_line) is_in_directive = token.starts_directive();
    // Pasting can make a raw string of a plain one.
    if (token.text.starts_with('"') && contains(token.text, "("))
      spellings[without_line_breaks(concat("R", token.text))].emplace();
    if (!is_raw_string(token)) continue;
    // In a #define, stock NVRTC loses the line breaks too.
    spellings[without_line_breaks(token.text)].emplace(is_in_directive ? "" : token.text);
  }
}

std::string_view original_of(std::string_view literal, const Spellings& spellings) {
  const auto found = spellings.find(without_line_breaks(literal));
  const auto has_lines = [](std::string_view spelling) { return contains(spelling, "\n"); };
  if (has_lines(literal) || found == spellings.end() || std::ranges::none_of(found->second, has_lines)) return literal;
  if (found->second.size() > 1) throw Unsliceable("two raw strings differ only in their line breaks");
  return *found->second.begin();
}

}  // namespace

void restore_raw_strings(std::string& preprocessed, const std::vector<std::string>& other_sources,
                         const ReadNamedFile& read) {
  if (!may_have_raw_string(preprocessed)) return;
  std::set<std::string_view> quoted_files;
  std::vector<std::vector<std::string_view>> lines;  // Each has some raw strings, and then the line's last token.
  Lexer lexer(preprocessed);
  for (Lexeme first = lexer.next(); !first.at_end(); first = lexer.next()) {
    std::vector<Lexeme> tokens = lexer.rest_of_line();
    if (first.starts_directive() && tokens.size() > 2 && tokens[0].text == "line") quoted_files.insert(tokens[2].text);
    tokens.insert(tokens.begin(), first);
    std::vector<std::string_view> line;
    for (const Lexeme& token : tokens) {
      if (is_raw_string(token)) line.push_back(token.text);
    }
    if (!line.empty()) lines.emplace_back(std::move(line)).push_back(tokens.back().text);
  }
  Spellings spellings;
  for (const std::string& source : other_sources) add_spellings(source, spellings);
  for (const std::string_view file : quoted_files) add_spellings(read(unquote(file)), spellings);

  std::string restored;
  std::string_view rest = preprocessed;
  const auto copy_up_to = [&](const char* end) {
    restored.append(rest.begin(), std::max(rest.begin(), end));
    rest = {std::max(rest.begin(), end), rest.end()};
  };
  for (const std::vector<std::string_view>& line : lines) {
    ptrdiff_t added_lines = 0;
    for (const std::string_view literal : std::span(line).first(line.size() - 1)) {
      copy_up_to(literal.begin());
      const std::string_view original = original_of(literal, spellings);
      restored += original;
      rest.remove_prefix(literal.size());
      added_lines += std::ranges::count(original, '\n') - std::ranges::count(literal, '\n');
    }
    copy_up_to(line.back().end());
    copy_up_to(before(rest, "\n").end());
    // The preprocessor made up for the lost lines with empty ones, or with a #line.
    for (; added_lines > 0 && rest.starts_with("\n\n"); --added_lines) rest.remove_prefix(1);
  }
  preprocessed = restored.append(rest);
}

}  // namespace whittle::slice

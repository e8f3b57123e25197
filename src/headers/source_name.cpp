#include "headers/source_name.hpp"

#include <algorithm>

#include "slice/syntax/lexer.hpp"
#include "support/text.hpp"

namespace whittle::headers {
namespace {

bool has_code(std::string_view text) {
  slice::Lexer lexer(text);
  slice::Lexeme word = lexer.next();
  for (; word.starts_directive(); word = lexer.next()) lexer.rest_of_line();
  return !word.at_end();
}

bool has_code_in_file(const slice::Unit& unit, const std::string& name) {
  for (size_t i = 0; i < unit.markers.size(); ++i) {
    const size_t end = i + 1 < unit.markers.size() ? unit.markers[i + 1].offset : unit.text.size();
    const std::string_view lines = std::string_view(unit.text).substr(0, end).substr(unit.markers[i].offset);
    if (unit.files[unit.markers[i].file] == name && has_code(lines)) return true;
  }
  return false;
}

bool has_string_of(const std::string& text, const std::string& name) {
  // What follows this part is a closing quote or an escape, however often the name has been made a string.
  const auto needs_escape = [](char c) { return c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' '; };
  const std::string start = "\"" + std::string(name.begin(), std::ranges::find_if(name, needs_escape));
  for (size_t at = text.find(start); at != std::string::npos; at = text.find(start, at + 1)) {
    if (!needs_escape(text[at + start.size()])) continue;
    if (!std::string_view(text).substr(text.rfind('\n', at) + 1).starts_with("#line ")) return true;
  }
  return false;
}

}  // namespace

bool names_source(const HeaderIndex& index, const slice::Prelude& prelude, const std::string& name) {
  // A warning about the source itself would be repeated for every other source over these headers.
  if (contains(index.log, name)) return true;
  return !prelude.holds_code && (has_string_of(index.unit.text, name) || has_code_in_file(index.unit, name));
}

}  // namespace whittle::headers

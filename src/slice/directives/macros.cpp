#include "slice/directives/macros.hpp"

#include <map>

#include "slice/syntax/lexer.hpp"
#include "support/text.hpp"

namespace whittle::slice {
namespace {

std::map<std::string_view, std::string_view> parse_list(std::string_view list) {
  std::map<std::string_view, std::string_view> definitions;
  Lexer lexer(list);
  for (Lexeme first = lexer.next(); !first.at_end(); first = lexer.next()) {
    const std::vector<Lexeme> words = lexer.rest_of_line();
    if (first.text != "#" || words.size() < 2 || words[0].text != "define") continue;
    const size_t begin = lexer.offset_of(first);
    definitions[words[1].text] = list.substr(begin, lexer.position() - begin);
  }
  return definitions;
}

/// NVRTC lists `...` as `__VA_ARGS__...`, which it does not accept back.
std::string as_directive(std::string_view listed) {
  constexpr std::string_view kVariadic = "__VA_ARGS__";
  std::string directive = concat(listed, "\n");
  const size_t at = directive.find(concat(kVariadic, "...)"));
  if (at != std::string::npos && at < directive.find(')') && contains("(, ", directive.substr(at - 1, 1)))
    directive.erase(at, kVariadic.size());
  return directive;
}

}  // namespace

MacroTable::MacroTable(std::string_view before, std::string_view after, const std::vector<std::string>& left_out) {
  auto old_definitions = parse_list(before);
  auto new_definitions = parse_list(after);
  for (const std::string& name : left_out) {
    old_definitions.erase(name);
    new_definitions.erase(name);
  }
  for (const auto& [name, definition] : new_definitions) {
    const auto old = old_definitions.extract(name);
    if (old.empty()) {
      add(name, as_directive(definition));
    } else if (old.mapped() != definition) {
      add(name, concat("#undef ", name, "\n", as_directive(definition)));
    }
  }
  for (const auto& removed : old_definitions) add(removed.first, concat("#undef ", removed.first, "\n"));
}

void MacroTable::add(std::string_view name, std::string_view directives) {
  const NameId id = names_.intern(name);
  spans_.resize(names_.size());
  spans_[id] = {static_cast<uint32_t>(text_.size()), static_cast<uint32_t>(text_.size() + directives.size())};
  text_ += directives;
}

std::string_view MacroTable::directives_for(std::string_view name) const {
  const NameId id = names_.find(name);
  return id < spans_.size() ? std::string_view(text_).substr(spans_[id].begin, spans_[id].end - spans_[id].begin) : "";
}

std::vector<std::string> MacroTable::names() const {
  std::vector<std::string> names;
  for (NameId id = 0; id < spans_.size(); ++id) {
    if (spans_[id].end != 0) names.emplace_back(names_.spelling(id));
  }
  return names;
}

MacroTable::Needed MacroTable::needed_by(const std::vector<std::string_view>& texts) const {
  Needed needed;
  bool pastes = false;
  std::vector<bool> seen(spans_.size());
  std::vector<std::string_view> pending = texts;
  while (!pending.empty()) {
    const std::string text = join_spliced_lines(pending.back());
    pending.pop_back();
    Lexer lexer(text);
    for (Lexeme word = lexer.next(); !word.at_end(); word = lexer.next()) {
      pastes |= word.text == "##" || word.text == "%:%:";
      needed.needs_more |= word.text.starts_with("__has_include") || word.text == "__COUNTER__" ||
                           contains(word.text, "pop_macro") || (word.is_identifier() && contains(word.text, "\\"));
      // The suffix of a literal is a macro to some dialects, as in "%"PRIu64.
      const std::string_view name = word.text.substr(word.text.rfind('"') + 1);
      const NameId id = names_.find(name);
      if (id == kNoName || id >= seen.size() || seen[id]) continue;
      seen[id] = true;
      pending.push_back(directives_for(name));
      needed.directives += pending.back();
    }
  }
  // Pasting can spell any name.
  if (pastes) needed.directives = text_;
  return needed;
}

}  // namespace whittle::slice

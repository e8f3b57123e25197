#include "slice/directives/vocabulary.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "slice/syntax/lexer.hpp"
#include "slice/syntax/names.hpp"
#include "support/text.hpp"

namespace whittle::slice {
namespace {

/// Whether `name` is one token that `is_part` accepts, or several joined.
bool can_be_pasted(std::string_view name, const auto& is_part) {
  constexpr size_t kLongestName = 256;  // The search is cubic.
  if (name.size() > kLongestName) return true;
  std::vector<bool> reachable(name.size() + 1);
  reachable[0] = true;
  for (size_t begin = 0; begin < name.size(); ++begin) {
    for (size_t end = begin + 1; reachable[begin] && end <= name.size(); ++end) {
      if (is_part(name.substr(begin, end - begin))) reachable[end] = true;
    }
  }
  return reachable.back();
}

}  // namespace

bool Vocabulary::spells(std::string_view name) const { return std::ranges::binary_search(spelled, hash_of(name)); }

bool Vocabulary::defines(std::string_view name) const { return std::ranges::binary_search(defined, hash_of(name)); }

std::vector<bool> Vocabulary::affected_by(const std::vector<PreludeItem>& items) const {
  std::map<std::string_view, size_t> definitions;
  for (const PreludeItem& item : items) ++definitions[item.macro];
  std::set<std::string, std::less<>> added;
  // `pastable` holds only the arguments of the files' own macros. If the files may also call a macro among the items,
  // any word that they spell may be an argument of that call.
  bool may_take_arguments = false;
  const auto is_part = [&](std::string_view part) {
    const bool is_line_number = part.find_first_not_of("0123456789") == std::string_view::npos;
    return is_line_number || added.contains(part) || std::ranges::binary_search(pastable, hash_of(part)) ||
           (may_take_arguments && spells(part));
  };
  std::vector<bool> affects(items.size());
  // A long chain of defines would take one round for each. Past a few, all of them count as mattering.
  constexpr int kMostRounds = 8;
  bool grew = true;
  for (int round = 0; grew; ++round) {
    if (round == kMostRounds) return std::vector<bool>(items.size(), true);
    grew = false;
    for (size_t i = 0; i < items.size(); ++i) {
      const std::string& name = items[i].macro;
      // The compiler itself may test a reserved name, and a second definition draws a warning.
      const bool matters = affects[i] || name.empty() || !is_complete || name.starts_with("__") ||
                           definitions[name] > 1 || spells(name) || can_be_pasted(name, is_part);
      if (affects[i] || !matters) continue;
      affects[i] = grew = true;
      if (name.empty()) continue;  // Its words were scanned with the files.
      const std::string text = join_spliced_lines(items[i].text);
      may_take_arguments |= contains(text, name + "(") || contains(text, "##") || contains(text, "%:%:");
      for (const Lexeme& word : lex(text)) {
        added.emplace(word.text);
        may_take_arguments |= word.text != name && defines(word.text);
      }
    }
  }
  return affects;
}

}  // namespace whittle::slice

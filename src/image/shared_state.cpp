#include "image/shared_state.hpp"

#include <unordered_map>
#include <unordered_set>

#include "image/plain_constants.hpp"
#include "image/ptx.hpp"
#include "support/text.hpp"

namespace whittle::image {
namespace {

using Kind = PtxDefinition::Kind;

/// Strings, temporaries and the device library's tables are numbered anew in each module.
bool is_generated(std::string_view symbol, const slice::Unit* unit) {
  const bool is_in_source = unit != nullptr && unit->names.find(symbol) != slice::kNoName;
  return !is_in_source && (contains(symbol, "$") || symbol.starts_with("__") || symbol.starts_with("_ZT"));
}

/// A call has the function on the line of `call`, or on one of its own.
bool takes_address(std::string_view text, std::string_view function) {
  const std::string_view head(text.begin(), function.begin());
  const std::string_view line = trim(head.substr(head.rfind('\n') + 1));
  return !line.empty() && (line.starts_with('.') || !contains(line, "call")) && !contains(line, ".func");
}

}  // namespace

detail::SharedState find_shared_state(std::string_view ptx, const slice::Unit* unit) {
  std::unordered_map<std::string_view, PtxDefinition> others;
  std::vector<PtxDefinition> reached;
  for (const PtxDefinition& definition : read_definitions(ptx)) {
    if (definition.kind == Kind::entry) reached.push_back(definition);
    if (definition.kind != Kind::entry) others.emplace(definition.symbol, definition);
  }
  detail::SharedState state{.is_known = true, .variables = {}, .points_to_code = contains(ptx, ".callprototype")};
  std::unordered_set<std::string_view> seen;
  for (size_t i = 0; i < reached.size() && !others.empty(); ++i) {
    const std::string_view text = reached[i].text;
    for (std::string_view word = next_symbol(text, 0); !word.empty();
         word = next_symbol(text, static_cast<size_t>(word.end() - text.begin()))) {
      const auto found = others.find(word);
      if (found == others.end()) continue;
      state.points_to_code |= found->second.kind == Kind::function && takes_address(text, word);
      if (seen.insert(word).second) reached.push_back(found->second);
    }
  }
  std::optional<PlainConstants> constants;
  for (const PtxDefinition& definition : reached) {
    const std::string_view directives = before(definition.text, "=");
    if (definition.kind != Kind::variable || contains(directives, ".shared ") || is_generated(definition.symbol, unit))
      continue;
    if (!constants) constants = unit != nullptr ? PlainConstants(*unit) : PlainConstants();
    if (constants->holds(definition.symbol)) continue;
    state.variables.push_back({std::string(definition.symbol), contains(directives, ".const ")});
  }
  return state;
}

}  // namespace whittle::image

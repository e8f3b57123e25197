#include "slice/symbols/scopes.hpp"

#include <set>
#include <unordered_set>

#include "support/text.hpp"

namespace whittle::slice {

Scopes::Scopes(const Unit& unit)
    : unit_(unit), families_(unit.scopes.size()), shows_(unit.scopes.size()), none_(unit.scopes.size()) {
  for (ScopeId id = 1; id < unit.scopes.size(); ++id) {
    const Scope& scope = unit.scopes[id];
    families_[id] = scope.is_transparent() ? families_[scope.parent] : id;
    if (scope.is_transparent()) shows_[scope.parent].push_back(id);
    by_name_.emplace(scope.name, id);
  }
  std::set<std::pair<NameId, NameId>> aliases;
  std::set<std::pair<ScopeId, NameId>> directives;
  for (const NamespaceLink& link : unit.links) {
    if (link.alias == kNoName) {
      directives.emplace(link.scope, link.target);
    } else {
      aliases.emplace(link.alias, link.target);
    }
  }
  aliases_.insert(aliases.begin(), aliases.end());
  for (const auto& [scope, target] : directives) add_named(target, shows_[scope]);
  members_.emplace(Mention::kAnywhere, Set(unit.scopes.size(), true));
  members_.emplace(kGlobalQualifier, closure({kGlobalScope}));
}

void Scopes::charge(size_t steps) const {
  constexpr size_t kMostSteps = 4 * kMaxNamespaces * kMaxNamespaces;
  steps_ += steps;
  if (steps_ > kMostSteps) throw Unsliceable("its using-directives and namespace aliases are too entangled");
}

void Scopes::add_named(NameId name, std::vector<ScopeId>& scopes) const {
  std::unordered_set<NameId> seen{name};
  for (std::vector<NameId> pending{name}; !pending.empty();) {
    const NameId next = pending.back();
    pending.pop_back();
    charge(by_name_.count(next) + aliases_.count(next));
    for (auto [it, end] = by_name_.equal_range(next); it != end; ++it) scopes.push_back(it->second);
    for (auto [it, end] = aliases_.equal_range(next); it != end; ++it) {
      if (seen.insert(it->second).second) pending.push_back(it->second);
    }
  }
}

Scopes::Set Scopes::closure(std::vector<ScopeId> pending) const {
  Set set(unit_.scopes.size());
  while (!pending.empty()) {
    const ScopeId scope = pending.back();
    pending.pop_back();
    if (set[scope]) continue;
    set[scope] = true;
    charge(shows_[scope].size());
    pending.insert(pending.end(), shows_[scope].begin(), shows_[scope].end());
  }
  return set;
}

const Scopes::Set& Scopes::visible_from(ScopeId scope) {
  const auto [entry, is_new] = visible_.try_emplace(scope);
  if (is_new) {
    std::vector<ScopeId> enclosing{scope};
    while (enclosing.back() != kGlobalScope) enclosing.push_back(unit_.scopes[enclosing.back()].parent);
    entry->second = closure(std::move(enclosing));
  }
  return entry->second;
}

const Scopes::Set& Scopes::members_of(NameId qualifier) {
  if (const auto known = members_.find(qualifier); known != members_.end()) return known->second;
  std::vector<ScopeId> named;
  if (const std::string_view path = unit_.names.spelling(qualifier); contains(path, "::")) {
    const NameId inner = unit_.names.find(after(path, "::"));
    const Set& outer = members_of(unit_.names.find(before(path, "::")));
    add_named(inner, named);
    if (!aliases_.contains(inner))
      std::erase_if(named, [&](ScopeId scope) { return !outer[unit_.scopes[scope].parent]; });
  } else if (by_name_.contains(qualifier) || aliases_.contains(qualifier)) {
    add_named(qualifier, named);
  }
  if (named.empty()) return none_;
  return members_.emplace(qualifier, closure(std::move(named))).first->second;
}

}  // namespace whittle::slice

#pragma once

#include <unordered_map>
#include <vector>

#include "slice/symbols/unit.hpp"

namespace whittle::slice {

/// Which namespaces each kind of lookup searches. Namespaces are told apart by their last two names at most, and every
/// using-directive counts wherever it stands, so each answer holds at least what C++ would search.
class Scopes {
 public:
  using Set = std::vector<bool>;

  explicit Scopes(const Unit& unit);

  /// For a name without a qualifier in `scope`.
  const Set& visible_from(ScopeId scope);
  /// For `qualifier::name`. Holds nothing where the qualifier names no namespace.
  const Set& members_of(NameId qualifier);
  /// The nearest namespace that is not inline. Argument-dependent lookup treats all that share it as one.
  ScopeId family_of(ScopeId scope) const { return families_[scope]; }

 private:
  void charge(size_t steps) const;
  void add_named(NameId name, std::vector<ScopeId>& scopes) const;
  Set closure(std::vector<ScopeId> pending) const;

  const Unit& unit_;
  std::vector<ScopeId> families_;
  std::unordered_multimap<NameId, ScopeId> by_name_;
  std::unordered_multimap<NameId, NameId> aliases_;
  std::vector<std::vector<ScopeId>> shows_;  ///< Inline children and nominated namespaces.
  std::unordered_map<ScopeId, Set> visible_;
  std::unordered_map<NameId, Set> members_;
  Set none_;
  mutable size_t steps_ = 0;
};

}  // namespace whittle::slice

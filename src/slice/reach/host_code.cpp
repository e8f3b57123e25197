#include "slice/reach/host_code.hpp"

#include <algorithm>
#include <set>

#include "slice/symbols/scopes.hpp"

namespace whittle::slice {

bool is_host_code(const Piece& piece, const Policy& policy) {
  if (piece.origin < Origin::toolkit || piece.has(trait::kDevice | trait::kKernel)) return false;
  if (policy.device_is_default && !piece.has(trait::kHost)) return false;
  if (piece.form == Form::variable)
    return !piece.has(trait::kConst | trait::kQualified | trait::kTemplate) && !piece.is_member();
  return piece.form == Form::function && !piece.has(trait::kStaysWithClass) &&
         is_host_function(piece.traits, piece.is_member());
}

std::vector<bool> find_barred(const Unit& unit, const Policy& policy) {
  std::vector<bool> barred(unit.pieces.size());
  if (!policy.omits_host_code) return barred;
  const Scopes scopes(unit);
  std::vector<bool> has_stand_in(unit.names.size());
  std::vector<bool> is_in_std(unit.names.size());
  std::set<std::pair<ScopeId, NameId>> primary_classes;
  for (const Piece& piece : unit.pieces) {
    const Scope& scope = unit.scopes[piece.scope];
    for (const NameId name : unit.list(piece.declared)) {
      if (piece.origin == Origin::stand_in && !piece.is_member()) has_stand_in[name] = true;
      if (scope.name == "std"_w && scope.parent == kGlobalScope) is_in_std[name] = true;
      if (piece.form == Form::type && !piece.has(trait::kSpecialization))
        primary_classes.emplace(scopes.family_of(piece.scope), name);
    }
  }
  const auto lacks_its_basis = [&](const Piece& piece) -> bool {
    const NameId name = unit.name_of(piece);
    // For want of <stdint.h>, libcu++ declares its names, with other types than nvcc has.
    if (piece.form == Form::alias)
      return piece.origin == Origin::toolkit && piece.scope == kGlobalScope && has_stand_in[name];
    if (piece.form == Form::type && piece.has(trait::kSpecialization))
      return !primary_classes.contains({scopes.family_of(piece.scope), name});
    return piece.form == Form::using_declaration && !is_in_std[name] &&
           std::ranges::any_of(unit.mentions_of(piece), [](Mention m) { return m.qualifier == "std"_w; });
  };
  for (PieceId id = 0; id < unit.pieces.size(); ++id) {
    const Piece& piece = unit.pieces[id];
    barred[id] = is_host_code(piece, policy) ||
                 (piece.is_in_namespace() && piece.origin >= Origin::toolkit && lacks_its_basis(piece));
  }
  return barred;
}

}  // namespace whittle::slice

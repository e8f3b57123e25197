#pragma once

#include "slice/reach/list_index.hpp"
#include "slice/symbols/unit.hpp"

namespace whittle::slice {

/// Returns, for each name, the pieces that declare it and that `fits` accepts.
template <class Fits>
ListIndex index_by_name(const Unit& unit, const Fits& fits) {
  return {unit.names.size(), [&](const auto& add) {
            for (PieceId id = 0; id < unit.pieces.size(); ++id) {
              if (!fits(unit.pieces[id])) continue;
              for (const NameId name : unit.list(unit.pieces[id].declared)) add(name, id);
            }
          }};
}

/// Calls `visit` with each member of the class `owner`, but not with the members of those.
template <class Visit>
void for_each_member(const Unit& unit, PieceId owner, const Visit& visit) {
  for (PieceId id = owner + 1; id < unit.pieces.size() && unit.pieces[id].parent == owner; id = unit.after(id))
    visit(id);
}

}  // namespace whittle::slice

#pragma once

#include <map>

#include "slice/symbols/unit.hpp"

namespace whittle::slice {

/// An operator set is all that the headers declare under one operator's name in one namespace. Its first piece stands
/// for it, in a slice's OperandCheck and among the learned bodies.
class OperatorSets {
 public:
  explicit OperatorSets(const Unit& unit) : unit_(unit) {
    for (PieceId id = 0; id < unit.pieces.size(); ++id) {
      const Piece& piece = unit.pieces[id];
      if (piece.has(trait::kOperator) && piece.is_in_namespace() && piece.origin > Origin::builtin)
        first_.try_emplace({piece.scope, unit.name_of(piece)}, id);
      // An operator that a friend declares first can be used before the place where the wire would stand.
      if (piece.has(trait::kOperator) && piece.has(trait::kFriend) && !piece.has(trait::kDefinition))
        first_.try_emplace({piece.scope, unit.name_of(piece)}, kNoPiece);
    }
  }

  /// Returns the first piece of the set, if a wire could stand in for this operator. Otherwise returns kNoPiece.
  PieceId set_of(PieceId id) const {
    const Piece& piece = unit_.pieces[id];
    const bool has_wire =
        piece.has(trait::kTakesOnlyClasses) && piece.origin > Origin::builtin && piece.origin != Origin::main;
    return has_wire ? first_.at({piece.scope, unit_.name_of(piece)}) : kNoPiece;
  }

 private:
  const Unit& unit_;
  std::map<std::pair<ScopeId, NameId>, PieceId> first_;
};

}  // namespace whittle::slice

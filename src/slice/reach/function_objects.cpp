#include "slice/reach/function_objects.hpp"

namespace whittle::slice {

std::vector<bool> find_function_objects(const Unit& unit) {
  constexpr Traits kFoundOtherwise =
      trait::kTemplate | trait::kSpecialization | trait::kUnnamedType | trait::kCLinkage | trait::kCodeAttribute;
  std::vector<bool> marks(unit.pieces.size());
  for (PieceId id = 0; id < unit.pieces.size(); ++id) {
    const Piece& piece = unit.pieces[id];
    if (piece.is_member()) {
      const bool is_call = unit.name_of(piece) == "operator()"_w && !piece.has(trait::kVirtual);
      if (piece.has(trait::kFriend) || (piece.has(trait::kStaysWithClass) && !is_call)) marks[piece.parent] = false;
    } else if (piece.origin == Origin::toolkit || piece.origin == Origin::user) {
      const bool is_bare_class = piece.form == Form::type && piece.body.end != 0 && piece.body_mentions.count == 0;
      marks[id] = (is_bare_class || piece.has(trait::kOnlyNamesItsType)) && piece.is_in_namespace() &&
                  !piece.has(kFoundOtherwise);
    }
  }
  return marks;
}

}  // namespace whittle::slice

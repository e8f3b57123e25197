#include "slice/symbols/unit.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace whittle::slice {

std::string Unit::qualified_name(const Piece& piece) const {
  if (piece.form == Form::name_expression) return std::string(text_of(piece));
  std::string name(piece.declared.count == 0 ? "(unnamed)" : names.spelling(name_of(piece)));
  if (piece.is_member()) return concat(qualified_name(pieces[piece.parent]), "::", name);
  for (ScopeId scope = piece.scope; scope != kGlobalScope; scope = scopes[scope].parent) {
    if (!scopes[scope].is_transparent()) name = concat(names.spelling(scopes[scope].name), "::", name);
  }
  return name;
}

Unit Unit::copy_with_room(size_t bytes) const {
  Unit copy;
  copy.text.reserve(text.size() + 2 * bytes);
  copy.pieces.reserve(pieces.size() + bytes / 8);
  copy.mentions.reserve(mentions.size() + bytes);
  copy.markers.reserve(markers.size() + bytes / 8);
  copy = *this;
  return copy;
}

uint32_t Unit::end_of_headers() const {
  const auto is_in_header = [](const Piece& piece) { return piece.origin != Origin::main; };
  const auto last = std::find_if(pieces.rbegin(), pieces.rend(), is_in_header);
  return last == pieces.rend() ? 0 : last->end;
}

PieceId Unit::after(PieceId id) const {
  PieceId next = id + 1;
  while (next < pieces.size() && pieces[next].is_member() && pieces[next].parent >= id) ++next;
  return next;
}

}  // namespace whittle::slice

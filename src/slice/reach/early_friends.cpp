#include "slice/reach/early_friends.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace whittle::slice {
namespace {

/// Holds a function's name, and its friend's class if the head spells that. Other overloads then need not count.
using Signature = std::pair<NameId, NameId>;

bool is_candidate(const Unit& unit, const Piece& piece) {
  return piece.has(trait::kRedeclaringFriend) && piece.has(trait::kTemplate) && !piece.has(trait::kDefinition) &&
         piece.is_users() && unit.pieces[piece.parent].has(trait::kTemplated);
}

Signature signature_of(const Unit& unit, const Piece& function) {
  const NameId owner = unit.name_of(unit.pieces[function.parent]);
  const auto is_owner = [owner](Mention mention) { return mention.name == owner; };
  return {unit.name_of(function),
          std::ranges::any_of(unit.mentions_in(function.head_mentions), is_owner) ? owner : kNoName};
}

}  // namespace

std::vector<bool> find_early_friends(const Unit& unit) {
  std::vector<bool> is_early(unit.pieces.size());
  std::map<Signature, PieceId> last_declaration;
  for (const Piece& piece : unit.pieces) {
    if (is_candidate(unit, piece)) last_declaration[signature_of(unit, piece)] = 0;
  }
  if (last_declaration.empty()) return is_early;
  PieceId next_plain_code = kNoPiece;
  for (auto id = static_cast<PieceId>(unit.pieces.size()); id-- > 0;) {
    const Piece& piece = unit.pieces[id];
    const auto note_declaration = [&](NameId spelled) {
      const auto last = last_declaration.find({unit.name_of(piece), spelled});
      if (last != last_declaration.end()) last->second = std::max(last->second, id);
    };
    if (!piece.has(trait::kTemplated)) {
      if (!unit.mentions_of(piece).empty()) next_plain_code = id;
    } else if (is_candidate(unit, piece)) {
      is_early[id] = next_plain_code < last_declaration[signature_of(unit, piece)];
    } else if (piece.is_in_namespace() && piece.form == Form::function) {
      note_declaration(kNoName);
      for (const Mention mention : unit.mentions_in(piece.head_mentions)) note_declaration(mention.name);
    }
  }
  return is_early;
}

}  // namespace whittle::slice

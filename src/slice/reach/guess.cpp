#include "slice/reach/guess.hpp"

#include <algorithm>
#include <utility>

namespace whittle::slice {

void BodyGuess::note_kept(PieceId id) {
  const Piece& piece = unit_.pieces[id];
  if (!piece.has(trait::kTemplated)) {
    // The compiler reads plain code whether or not it is used, and may instantiate the templates that it names.
    const bool is_compiled_in_full = piece.wire == Wire::none && piece.body.end != 0 && piece.form != Form::type;
    if (is_compiled_in_full) return make_likely(id);
    for (const Mention mention : unit_.mentions_in(piece.head_mentions)) note_plain_use(mention, piece);
    for (const Mention mention : unit_.mentions_in(piece.wire == Wire::none ? piece.body_mentions : Range()))
      note_plain_use(mention, piece);
  }
  consider(id);
}

void BodyGuess::note_plain_use(Mention mention, const Piece& user) {
  const bool is_template = (unit_.meanings[mention.name] & meaning::kTemplate) != 0;
  const bool is_own_name = mention.name == unit_.name_of(user) ||
                           (user.is_member() && mention.name == unit_.name_of(unit_.pieces[user.parent]));
  if (is_template && !is_own_name && !is_operator_function(mention.name)) make_live(mention.name);
}

void BodyGuess::consider(PieceId id) {
  const Piece& piece = unit_.pieces[id];
  if (piece.is_member() && !is_likely_[piece.parent] &&
      (piece.form == Form::function || piece.has(trait::kTemplated))) {
    waiting_for_class_[piece.parent].push_back(id);
    return;
  }
  // Constructors, conversions and the like are used without their names.
  const bool needs_name = piece.declared.count == 1 && !piece.has(trait::kStaysWithClass | trait::kOutsideClass);
  if (needs_name && !is_live_[unit_.name_of(piece)]) {
    waiting_for_name_[unit_.name_of(piece)].push_back(id);
    return;
  }
  const bool lists_parameters = piece.form == Form::function && !piece.has(trait::kOutsideClass);
  for (const NameId name : unit_.list(lists_parameters ? piece.classes : Range())) newly_live_.push_back(name);
  const auto waits_for = [&](NameId name) {
    if (!is_live_[name]) waiting_for_name_[name].push_back(id);
    return !is_live_[name];
  };
  if (piece.form != Form::alias && !lists_parameters && std::ranges::any_of(unit_.list(piece.classes), waits_for))
    return;
  // One operand of a plain operator may be converted to the class of the other.
  const std::span<const NameId> operands = unit_.list(piece.operands);
  const bool waits = piece.has(trait::kTemplate) ? std::ranges::any_of(operands, waits_for)
                                                 : !operands.empty() && std::ranges::all_of(operands, waits_for);
  if (!waits) make_likely(id);
}

void BodyGuess::make_likely(PieceId id) {
  if (is_likely_[id]) return;
  is_likely_[id] = true;
  unreported_.push_back(id);
}

void BodyGuess::make_live(NameId name) {
  if (is_live_[name]) return;
  is_live_[name] = true;
  if (auto waiting = waiting_for_name_.extract(name)) {
    for (const PieceId id : waiting.mapped()) consider(id);
  }
}

PieceId BodyGuess::next_likely() {
  while (!newly_live_.empty()) {
    for (const NameId name : std::exchange(newly_live_, {})) make_live(name);
  }
  if (unreported_.empty()) return kNoPiece;
  const PieceId id = unreported_.back();
  unreported_.pop_back();
  for (const Mention mention : unit_.mentions_of(unit_.pieces[id])) make_live(mention.name);
  // An enumerator or a declarator gives objects of the type that is declared with it.
  if (unit_.pieces[id].declared.count > 1) make_live(unit_.name_of(unit_.pieces[id]));
  // A member that is a root calls the others without naming their class.
  if (unit_.pieces[id].is_member() && unit_.pieces[id].has(trait::kBody)) make_likely(unit_.pieces[id].parent);
  if (auto waiting = waiting_for_class_.extract(id)) {
    for (const PieceId member : waiting.mapped()) consider(member);
  }
  return id;
}

}  // namespace whittle::slice

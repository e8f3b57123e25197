#include "slice/reach/early_instantiation.hpp"

#include <algorithm>

namespace whittle::slice {
namespace {

/// Marks the names that the kept templates of the user's headers may call with arguments of a dependent type.
std::vector<bool> find_dependent_calls(const Unit& unit, const Slice& slice) {
  std::vector<bool> is_called(unit.names.size());
  for (PieceId id = 0; id < slice.size(); ++id) {
    const Piece& piece = unit.pieces[id];
    if (!slice[id].is_kept() || !piece.has(trait::kTemplated) || piece.origin == Origin::main) continue;
    // The body of an ordinary function is instantiated at the end of the unit, wherever it was first used.
    const bool may_run_early = piece.form != Form::function || piece.has(trait::kConstexpr | trait::kDeducedType);
    for (const Mention mention :
         may_run_early&& slice[id].is_open ? unit.mentions_of(piece) : unit.mentions_in(piece.head_mentions)) {
      if (mention.has(Mention::kByArguments)) is_called[mention.name] = true;
    }
  }
  return is_called;
}

/// Returns, for the name of each class, the end of the last kept text that tells something new about it.
std::vector<uint32_t> find_last_changes(const Unit& unit, const Slice& slice) {
  const std::vector<bool> is_called = find_dependent_calls(unit, slice);
  std::vector<uint32_t> last_change(unit.names.size());
  for (PieceId id = 0; id < slice.size(); ++id) {
    const Piece& piece = unit.pieces[id];
    if (!slice[id].is_kept() || !piece.is_users()) continue;
    const bool is_in_template = piece.is_member() && unit.pieces[piece.parent].has(trait::kTemplated);
    if (piece.form == Form::type && piece.body.end != 0 && !piece.has(trait::kSpecialization) && !is_in_template)
      last_change[unit.name_of(piece)] = piece.end;
    if (piece.is_member()) continue;
    if (piece.form != Form::function || piece.has(trait::kKernel) || !is_called[unit.name_of(piece)]) continue;
    for (const Mention mention : unit.mentions_in(piece.head_mentions)) {
      const Meanings meanings = unit.meanings[mention.name];
      if ((meanings & meaning::kType) != 0 && (meanings & meaning::kTemplate) == 0)
        last_change[mention.name] = piece.begin;
    }
  }
  // An alias is declared after what it names, so one pass follows a chain of them.
  for (const Piece& piece : unit.pieces) {
    if (piece.form != Form::alias || piece.is_member() || !piece.is_users()) continue;
    uint32_t& own = last_change[unit.name_of(piece)];
    for (const Mention mention : unit.mentions_of(piece)) own = std::max(own, last_change[mention.name]);
  }
  return last_change;
}

}  // namespace

std::vector<PieceId> find_early_instantiators(const Unit& unit, const Slice& slice) {
  std::vector<PieceId> found;
  if (std::ranges::count(unit.pieces, Origin::user, &Piece::origin) == 0) return found;
  const std::vector<uint32_t> last_change = find_last_changes(unit, slice);
  std::vector<bool> is_kept_template(unit.names.size());
  for (PieceId id = 0; id < slice.size(); ++id) {
    const Piece& piece = unit.pieces[id];
    if (slice[id].is_kept() && piece.has(trait::kTemplate) && !piece.has(trait::kOperator | trait::kSpecialMember))
      is_kept_template[unit.name_of(piece)] = true;
  }
  for (PieceId id = 0; id < slice.size(); ++id) {
    const Piece& piece = unit.pieces[id];
    if (slice[id].is_open || piece.origin != Origin::user || piece.has(trait::kTemplated)) continue;
    // Inside its class, a function's body is compiled as if it stood after the class.
    const bool is_deferred = piece.is_member() && piece.has(trait::kBody);
    const uint32_t position = is_deferred ? unit.pieces[piece.parent].end : piece.begin;
    const std::span<const Mention> mentions = unit.mentions_of(piece);
    if (std::ranges::any_of(mentions, [&](Mention mention) { return last_change[mention.name] > position; }) &&
        std::ranges::any_of(mentions, [&](Mention mention) -> bool { return is_kept_template[mention.name]; }))
      found.push_back(id);
  }
  return found;
}

}  // namespace whittle::slice

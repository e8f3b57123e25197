#include "slice/reach/users.hpp"

#include <algorithm>

#include "slice/reach/list_index.hpp"

namespace whittle::slice {
namespace {

constexpr uint8_t kToolkitRank = 0;
constexpr uint8_t kUsersRank = 1;
constexpr uint8_t kMainRank = 2;

/// Headers name what follows them in the main file only through a declaration of their own, and the toolkit's headers
/// know none of the user's names. Code of a lower rank therefore never leads to code of a higher one.
uint8_t rank_in(const Piece& piece, uint32_t end_of_headers) {
  if (piece.origin == Origin::main && piece.begin >= end_of_headers) return kMainRank;
  return piece.is_users() ? kUsersRank : kToolkitRank;
}

/// Returns, for each name, the index in Unit::mentions of every mention of it.
ListIndex index_mentions(const Unit& unit) {
  return {unit.names.size(), [&](const auto& add) {
            for (uint32_t i = 0; i < unit.mentions.size(); ++i) add(unit.mentions[i].name, i);
          }};
}

}  // namespace

std::vector<bool> find_users(const Unit& unit, const std::vector<PieceId>& targets, const std::vector<bool>& skipped,
                             bool (*leads_further)(const Piece& user, bool uses_in_head)) {
  std::vector<bool> is_user(unit.pieces.size());
  if (targets.empty()) return is_user;
  const auto rank_of = [end = unit.end_of_headers()](const Piece& piece) { return rank_in(piece, end); };
  const ListIndex mentions = index_mentions(unit);
  std::vector<PieceId> mentioner(unit.mentions.size());
  std::vector<uint8_t> lowest_declaration(unit.names.size(), kMainRank);
  for (PieceId id = 0; id < unit.pieces.size(); ++id) {
    const Piece& piece = unit.pieces[id];
    std::fill_n(mentioner.begin() + piece.head_mentions.first, unit.mentions_of(piece).size(), id);
    for (const NameId name : unit.list(piece.declared)) {
      const bool is_class = piece.is_users() && (piece.form == Form::type || name != unit.name_of(piece));
      const bool only_declares = (piece.body.end == 0 || name != unit.name_of(piece)) && !piece.is_member();
      if (only_declares && (piece.has(trait::kTemplate) || is_class))
        lowest_declaration[name] = std::min(lowest_declaration[name], rank_of(piece));
    }
  }

  std::vector<PieceId> pending = targets;
  std::vector<bool> is_pending(unit.pieces.size());
  std::vector<uint8_t> searched(unit.names.size());  // Each bit stands for one rank.
  const auto note = [&](PieceId id, bool goes_on) {
    is_user[id] = true;
    if (goes_on && !is_pending[id]) pending.push_back(id);
    if (goes_on) is_pending[id] = true;
  };
  while (!pending.empty()) {
    const PieceId id = pending.back();
    const Piece& piece = unit.pieces[id];
    pending.pop_back();
    // Whoever uses a member has led to its class by some chain, and the name of the class is the more telling one.
    const bool is_found_by_name = !piece.is_member() || piece.has(trait::kRedeclaringFriend);
    if (piece.is_member() && !is_pending[piece.parent]) pending.push_back(piece.parent);
    if (piece.is_member()) is_pending[piece.parent] = true;
    // The members of a class use one another, and those of its bases, without naming it.
    if (!piece.has(trait::kTemplated) && !piece.is_member()) {
      for (PieceId member = id + 1, end = unit.after(id); member < end; ++member) is_user[member] = !skipped[member];
    }
    if (!is_found_by_name) continue;
    const bool has_owner = piece.has(trait::kOutsideClass) && piece.has(trait::kKnownOwner);
    const std::span<const NameId> names =
        unit.list(has_owner || piece.form == Form::opaque ? piece.classes : piece.declared);
    for (const NameId name : has_owner ? names.first(1) : names) {
      // A header's template finds the main file's overloads, specializations and members when it is instantiated.
      const bool is_found_late = piece.has(trait::kSpecialization | trait::kOutsideClass | trait::kQualified) ||
                                 (piece.form == Form::function && !piece.has(trait::kKernel));
      const uint8_t rank = std::min({rank_of(piece), lowest_declaration[name], is_found_late ? kUsersRank : kMainRank});
      const auto bit = static_cast<uint8_t>(1U << rank);
      if ((searched[name] & bit) != 0) continue;
      searched[name] |= bit;
      for (const uint32_t at : mentions[name]) {
        const PieceId user_id = mentioner[at];
        const Piece& user = unit.pieces[user_id];
        const bool can_find =
            unit.mentions[at].has(Mention::kLookup) || (piece.has(trait::kOutsideClass) && !has_owner);
        if (!can_find || user_id == id || skipped[user_id] || rank_of(user) < rank) continue;
        note(user_id, leads_further(user, at < user.body_mentions.first));
      }
    }
  }
  return is_user;
}

}  // namespace whittle::slice

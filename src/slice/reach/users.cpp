#include "slice/reach/users.hpp"

#include <algorithm>

#include "slice/reach/list_index.hpp"

namespace whittle::slice {
namespace {

/// Headers name what follows them in the main file only through a declaration of their own, and the toolkit's headers
/// know none of the user's names. Code of a lower rank therefore leads to code of a higher one only as a relay.
constexpr uint8_t kToolkitRank = 0;
constexpr uint8_t kUsersRank = 1;
constexpr uint8_t kMainRank = 2;

/// A piece of the toolkit is a *relay* if it leads to a target only for the user's types, as `cuda::std::plus<>` does
/// to the user's `operator+`. The search passes through it without marking it. This says which mentions make one.
enum class Relays : uint8_t { none, calls, all };

/// Says which mentions of a name can lead to one piece of that name.
struct Search {
  uint8_t lowest_rank = kToolkitRank;
  Relays relays = Relays::none;

  uint16_t bit() const { return static_cast<uint16_t>(1U << ((3U * lowest_rank) + static_cast<unsigned>(relays))); }
  bool is_relayed_by(Mention mention) const {
    return relays == Relays::all || (relays == Relays::calls && mention.has(Mention::kByArguments));
  }
};

class UserFinder {
 public:
  UserFinder(const Unit& unit, const std::vector<bool>& skipped, LeadsFurther leads_further)
      : unit_(unit), skipped_(skipped), leads_further_(leads_further) {
    for (PieceId id = 0; id < unit.pieces.size(); ++id) {
      const Piece& piece = unit.pieces[id];
      std::fill_n(mentioner_.begin() + piece.head_mentions.first, unit.mentions_of(piece).size(), id);
      for (const NameId name : unit.list(piece.declared)) {
        const bool is_class = piece.is_users() && (piece.form == Form::type || name != unit.name_of(piece));
        const bool only_declares = (piece.body.end == 0 || name != unit.name_of(piece)) && !piece.is_member();
        if (only_declares && (piece.has(trait::kTemplate) || is_class))
          lowest_declaration_[name] = std::min(lowest_declaration_[name], rank_of(piece));
      }
    }
  }

  std::vector<bool> run(const std::vector<PieceId>& targets, const std::vector<PieceId>& relays) && {
    for (const PieceId id : relays) go_on_from({.piece = id, .is_relay = true});
    for (const PieceId id : targets) go_on_from({.piece = id});
    while (!pending_.empty()) {
      const Step step = pending_.back();
      pending_.pop_back();
      take(step);
    }
    return std::move(is_user_);
  }

 private:
  /// The users of this piece have yet to be sought.
  struct Step {
    PieceId piece = kNoPiece;
    bool is_relay = false;
  };

  uint8_t rank_of(const Piece& piece) const {
    if (piece.origin == Origin::main && piece.begin >= end_of_headers_) return kMainRank;
    return piece.is_users() ? kUsersRank : kToolkitRank;
  }

  void go_on_from(Step step) {
    std::vector<bool>& is_queued = step.is_relay ? is_queued_as_relay_ : is_queued_;
    if (!is_queued[step.piece]) pending_.push_back(step);
    is_queued[step.piece] = true;
  }

  void take(Step step) {
    const Piece& piece = unit_.pieces[step.piece];
    if (piece.is_member()) {
      // Whoever uses a member has led to its class by some chain, and the name of the class is the more telling one.
      go_on_from({.piece = piece.parent, .is_relay = step.is_relay});
      if (!piece.has(trait::kRedeclaringFriend)) return;
    } else if (!piece.has(trait::kTemplated) && !step.is_relay) {
      // The members of a class use one another, and those of its bases, without naming it.
      for (PieceId member = step.piece + 1, end = unit_.after(step.piece); member < end; ++member)
        is_user_[member] = !skipped_[member];
    }
    const bool has_owner = piece.has(trait::kOutsideClass) && piece.has(trait::kKnownOwner);
    const std::span<const NameId> names =
        unit_.list(has_owner || piece.form == Form::opaque ? piece.classes : piece.declared);
    for (const NameId name : has_owner ? names.first(1) : names)
      follow_mentions(name, search_for(step, name), step.piece, piece.has(trait::kOutsideClass) && !has_owner);
  }

  Search search_for(Step step, NameId name) const {
    if (step.is_relay) return {.lowest_rank = kUsersRank, .relays = Relays::all};
    const Piece& piece = unit_.pieces[step.piece];
    // A header's template finds later overloads, specializations and members when it is instantiated.
    const bool is_found_late = piece.has(trait::kSpecialization | trait::kOutsideClass | trait::kQualified) ||
                               (piece.form == Form::function && !piece.has(trait::kKernel));
    Search search{.lowest_rank =
                      std::min({rank_of(piece), lowest_declaration_[name], is_found_late ? kUsersRank : kMainRank})};
    if (is_found_late && piece.is_users() && piece.has(trait::kTemplated))
      search.relays = piece.has(trait::kSpecialization) ? Relays::all : Relays::calls;
    return search;
  }

  void follow_mentions(NameId name, Search search, PieceId used, bool is_member_name) {
    if ((searched_[name] & search.bit()) != 0) return;
    searched_[name] |= search.bit();
    for (const uint32_t at : mentions_[name]) {
      const PieceId id = mentioner_[at];
      const Piece& user = unit_.pieces[id];
      const Mention mention = unit_.mentions[at];
      if ((!mention.has(Mention::kLookup) && !is_member_name) || id == used || skipped_[id]) continue;
      const bool is_relay = rank_of(user) < search.lowest_rank;
      if (is_relay && (user.is_users() || !search.is_relayed_by(mention))) continue;
      if (!is_relay) is_user_[id] = true;
      if (leads_further_(user, at < user.body_mentions.first)) go_on_from({.piece = id, .is_relay = is_relay});
    }
  }

  const Unit& unit_;
  const std::vector<bool>& skipped_;
  const LeadsFurther leads_further_;
  const uint32_t end_of_headers_ = unit_.end_of_headers();
  /// For each name, this has the index in Unit::mentions of every mention of it.
  const ListIndex mentions_{unit_.names.size(), [this](const auto& add) {
                              for (uint32_t i = 0; i < unit_.mentions.size(); ++i) add(unit_.mentions[i].name, i);
                            }};
  std::vector<PieceId> mentioner_ = std::vector<PieceId>(unit_.mentions.size());
  std::vector<uint8_t> lowest_declaration_ = std::vector<uint8_t>(unit_.names.size(), kMainRank);

  std::vector<Step> pending_;
  std::vector<bool> is_queued_ = std::vector<bool>(unit_.pieces.size());
  std::vector<bool> is_queued_as_relay_ = std::vector<bool>(unit_.pieces.size());
  std::vector<uint16_t> searched_ =
      std::vector<uint16_t>(unit_.names.size());  ///< This has each name's Search::bit()s.
  std::vector<bool> is_user_ = std::vector<bool>(unit_.pieces.size());
};

}  // namespace

std::vector<bool> find_users(const Unit& unit, const std::vector<PieceId>& targets, const std::vector<bool>& skipped,
                             LeadsFurther leads_further, const std::vector<PieceId>& relays) {
  if (targets.empty() && relays.empty()) return std::vector<bool>(unit.pieces.size());
  return UserFinder(unit, skipped, leads_further).run(targets, relays);
}

}  // namespace whittle::slice

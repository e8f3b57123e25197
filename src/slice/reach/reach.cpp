#include "slice/reach/reach.hpp"

#include <algorithm>
#include <deque>
#include <optional>
#include <set>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

#include "slice/reach/early_instantiation.hpp"
#include "slice/reach/function_objects.hpp"
#include "slice/reach/guess.hpp"
#include "slice/reach/host_code.hpp"
#include "slice/reach/operator_sets.hpp"
#include "slice/reach/piece_index.hpp"
#include "slice/reach/roots.hpp"
#include "slice/reach/small_headers.hpp"
#include "slice/symbols/scopes.hpp"

namespace whittle::slice {
namespace {

/// Says in which ways the kept text uses one name. Each field holds the first piece that uses it so, or kNoPiece.
struct NameUses {
  PieceId looked_up = kNoPiece;
  PieceId called = kNoPiece;
  PieceId as_member = kNoPiece;
  PieceId bare = kNoPiece;        ///< Mention::kBare says what this means.
  PieceId as_owner = kNoPiece;    ///< A definition outside a class of this name is kept.
  PieceId open_class = kNoPiece;  ///< This is a class of this name that has its body.
};

bool is_callable(const Piece& piece) {
  // With an alias of a function's type, `Function f;` declares a function.
  const bool may_be_function =
      piece.form == Form::function || (piece.form == Form::variable && !piece.has(trait::kDefinition));
  return piece.is_in_namespace() &&
         (may_be_function || piece.form == Form::using_declaration || piece.declared.count > 1);
}

class Reacher {
 public:
  Reacher(const Unit& unit, const Policy& policy, const BodyChoice& bodies, const std::vector<bool>& never_chosen)
      : unit_(unit), policy_(policy), bodies_(bodies), never_chosen_(never_chosen) {
    if (bodies.others == BodyChoice::Others::guessed) guess_.emplace(unit);
    for (PieceId id = 0; id < unit.pieces.size(); ++id) {
      const Piece& piece = unit.pieces[id];
      if (piece.has(trait::kUnnamedType) && !piece.is_member()) unnamed_types_[piece.scope].push_back(id);
    }
  }

  Slice run() && {
    const std::vector<Rule> roots = find_roots(unit_, policy_, host_);
    for (PieceId id = 0; id < roots.size(); ++id) {
      if (roots[id] != Rule::dropped) keep(id, roots[id], kNoPiece);
    }
    // The compiler's own types, such as float4, lead argument-dependent lookup to the global namespace.
    is_associated_[kGlobalScope] = true;
    search();
    // Each round only adds, and real headers need two.
    constexpr int kMostRounds = 16;
    for (int round = 0; keep_early_instantiators(); ++round) {
      if (round == kMostRounds) throw Unsliceable("too much depends on the order in which it instantiates templates");
      search();
    }
    add_placeholders();
    add_operand_checks();
    return std::move(slice_);
  }

 private:
  /// This is text that has entered the slice, and whose names have yet to be followed.
  struct KeptText {
    PieceId piece = kNoPiece;
    enum class Part : uint8_t { head, body, deduced_alias } part = Part::head;
  };

  /// The search is breadth first, so that the chain of causes that explains a piece is a short one.
  void search() {
    for (;;) {
      for (; !unread_.empty(); unread_.pop_front()) read(unread_.front());
      const PieceId likely = guess_ ? guess_->next_likely() : kNoPiece;
      if (likely == kNoPiece) return;
      open(likely);
    }
  }

  /// Returns whether it added anything.
  bool keep_early_instantiators() {
    bool has_added = false;
    std::vector<PieceId> found = find_early_instantiators(unit_, slice_);
    // Whoever names pieces that are never chosen compares the result with stock NVRTC's.
    if (never_chosen_.empty())
      std::ranges::copy(find_first_users_in_small_headers(unit_, slice_, barred_), std::back_inserter(found));
    for (const PieceId id : found) {
      if (host_.only_for_host()[id]) continue;
      keep(id, Rule::instantiates_early, kNoPiece);
      if (!slice_[id].is_kept()) continue;
      slice_[id].rule = Rule::instantiates_early;  // It may have been kept with a wire.
      slice_[id].cause = kNoPiece;
      open(id);
      if (guess_) guess_->make_likely(id);
      has_added = true;
    }
    return has_added;
  }

  void keep(PieceId id, Rule rule, PieceId cause) {
    if (slice_[id].is_kept() || barred_[id]) return;
    if (id < never_chosen_.size() && never_chosen_[id] && !is_root(rule) && rule != Rule::part_of_class) return;
    slice_[id] = {.rule = rule, .cause = cause};
    if (policy_.is_for_nvcc())
      slice_[id].rewrite = host_.rewrite_of(id, std::ranges::binary_search(bodies_.rejected, id));
    unread_.push_back({id, KeptText::Part::head});
    if (unit_.pieces[id].wire == Wire::none || is_root(rule) || is_listed(id) ||
        bodies_.others == BodyChoice::Others::open)
      open(id);
    open_if_needed(id);
  }

  bool is_listed(PieceId id) const { return id < bodies_.listed.size() && bodies_.listed[id]; }

  void open(PieceId id) {
    if (slice_[id].is_open || slice_[id].rewrite == Rewrite::stub) return;
    slice_[id].is_open = true;
    unread_.push_back({id, KeptText::Part::body});
  }

  /// The compiler looks into a class template without instantiating it in two cases, and no wire would trip. It deduces
  /// arguments from the constructors, and it matches a definition outside the class with the member.
  void open_if_needed(PieceId id) {
    const Piece& piece = unit_.pieces[id];
    const NameUses& uses = uses_[unit_.name_of(piece)];
    const bool may_be_deduced =
        uses.bare != kNoPiece && piece.has(trait::kTemplate) && !piece.has(trait::kSpecialization);
    if (piece.form == Form::type && (may_be_deduced || uses.as_owner != kNoPiece)) open(id);
    if (piece.form == Form::alias && may_be_deduced) unread_.push_back({id, KeptText::Part::deduced_alias});
  }

  void read(KeptText text) {
    const PieceId id = text.piece;
    const Piece& piece = unit_.pieces[id];
    if (text.part == KeptText::Part::head) {
      read_head(id);
    } else if (text.part == KeptText::Part::body) {
      read_body(id);
    } else {
      for (const NameId aliased : unit_.list(piece.classes)) note_use(aliased, &NameUses::bare, id);
    }
  }

  void read_head(PieceId id) {
    const Piece& piece = unit_.pieces[id];
    if (piece.form == Form::namespace_link) return;
    if (guess_ && !is_idle_[id]) {
      if (is_root(slice_[id].rule) || slice_[id].rule == Rule::all_members || is_listed(id)) guess_->make_likely(id);
      guess_->note_kept(id);
    }
    if (piece.is_member()) {
      keep(piece.parent, Rule::encloses_member, id);
      wake(piece.parent);
      if (slice_[piece.parent].is_kept()) open(piece.parent);
    } else if (piece.has(trait::kUnnamedType)) {
      keep_earlier_unnamed_types(id);
    }
    associate(scopes_.family_of(piece.scope));
    for (const NameId owner : unit_.list(piece.has(trait::kOutsideClass) ? piece.classes : Range()))
      note_use(owner, &NameUses::as_owner, id);
    if (!piece.has(trait::kOutsideClass) && (!piece.is_member() || piece.has(trait::kFriend))) keep_redeclarations(id);
    follow_all(piece.head_mentions, id);
  }

  /// A kept declaration brings the others of its name in its namespace, with their default arguments and attributes.
  void keep_redeclarations(PieceId cause) {
    const ScopeId family = scopes_.family_of(unit_.pieces[cause].scope);
    // These depend on an operator's other declarations even where nothing applies it, so no wire would trip.
    const bool needs_operators =
        is_root(slice_[cause].rule) ||
        unit_.pieces[cause].has(trait::kRedeclaringFriend | trait::kSpecialization | trait::kInstantiation);
    for (const NameId name : unit_.list(unit_.pieces[cause].declared)) {
      note_use(name, &NameUses::looked_up, cause);
      if (!redeclared_.emplace(family, name, needs_operators).second) continue;
      for (const PieceId id : in_namespaces_[name]) {
        const Piece& piece = unit_.pieces[id];
        const bool is_in_family = scopes_.family_of(piece.scope) == family;
        if (is_in_family) find(id, Rule::redeclaration, cause);
        if (is_in_family && needs_operators && piece.has(trait::kOperator)) keep(id, Rule::redeclaration, cause);
        if (piece.has(trait::kCLinkage)) find(id, Rule::c_linkage, cause);
      }
    }
  }

  void follow_all(Range mentions, PieceId cause) {
    for (const Mention mention : unit_.mentions_in(mentions)) follow(mention, cause);
  }

  void read_body(PieceId id) {
    const Piece& piece = unit_.pieces[id];
    if (piece.has(trait::kNeedsAllMembers)) need_all_members(id);
    if (piece.form != Form::function && piece.body.end != 0) {
      for (const NameId name : unit_.list(piece.declared)) note_use(name, &NameUses::open_class, id);
    }
    for_each_member(unit_, id, [this](PieceId member) { consider_member(member); });
    follow_all(piece.body_mentions, id);
  }

  void follow(Mention mention, PieceId cause) {
    if (mention.has(Mention::kMember)) note_use(mention.name, &NameUses::as_member, cause);
    if (mention.has(Mention::kBare)) note_use(mention.name, &NameUses::bare, cause);
    if (!mention.has(Mention::kLookup)) return;
    note_use(mention.name, &NameUses::looked_up, cause);
    if (in_namespaces_[mention.name].empty()) return;
    if (mention.qualifier != kNoName) {
      look_up(mention.name, scopes_.members_of(mention.qualifier), Rule::qualified_lookup, cause);
    } else {
      look_up(mention.name, scopes_.visible_from(unit_.pieces[cause].scope), Rule::ordinary_lookup, cause);
      for (const ScopeId scope : scopes_of_owner(cause))
        look_up(mention.name, scopes_.visible_from(scope), Rule::ordinary_lookup, cause);
    }
    if (mention.has(Mention::kByArguments)) note_use(mention.name, &NameUses::called, cause);
  }

  void look_up(NameId name, const Scopes::Set& searched, Rule rule, PieceId cause) {
    const bool uses_it = !is_idle_[cause];
    if (!lookups_[&searched].insert(2 * name + (uses_it ? 1 : 0)).second) return;
    for (const PieceId id : in_namespaces_[name]) {
      if (!searched[unit_.pieces[id].scope]) continue;
      find(id, rule, cause);
      if (uses_it) wake(id);
    }
  }

  /// Some text may now use the piece, so it is read again as any other.
  void wake(PieceId id) {
    if (!is_idle_[id]) return;
    is_idle_[id] = false;
    if (!slice_[id].is_kept()) return;
    unread_.push_back({id, KeptText::Part::head});
    unread_.push_back({id, KeptText::Part::body});
  }

  /// If the piece is part of a definition outside its class, this returns the namespaces that the class may be in.
  const std::set<ScopeId>& scopes_of_owner(PieceId id) {
    while (unit_.pieces[id].is_member()) id = unit_.pieces[id].parent;
    const Piece& piece = unit_.pieces[id];
    const NameId owner = piece.has(trait::kKnownOwner) ? unit_.list(piece.classes)[0] : kNoName;
    const auto [entry, is_new] = scopes_of_class_.try_emplace(owner);
    if (is_new) {
      for (const PieceId declaration : in_namespaces_[owner]) entry->second.insert(unit_.pieces[declaration].scope);
    }
    return entry->second;
  }

  /// Each way of using a name is noted once, which keeps the whole search linear.
  void note_use(NameId name, PieceId NameUses::* how, PieceId cause) {
    if (uses_[name].*how != kNoPiece) return;
    uses_[name].*how = cause;
    if (name == Mention::kAnyTemplate && how == &NameUses::bare) deduce_any_template(cause);
    for (const PieceId id : by_name_[name]) {
      const Piece& piece = unit_.pieces[id];
      if (slice_[id].is_kept()) {
        open_if_needed(id);
      } else if (piece.is_member()) {
        consider_member(id);
      } else if (piece.has(trait::kQualified | trait::kStraySpecialization)) {
        if (how == &NameUses::looked_up || how == &NameUses::as_member) find(id, Rule::outside_definition, cause);
      } else if (how == &NameUses::called && is_callable(piece) && is_associated_[scopes_.family_of(piece.scope)]) {
        find(id, Rule::argument_lookup, cause);
      }
    }
    if (auto waiting = waiting_.extract(name)) {
      for (const PieceId id : waiting.mapped()) keep_once_it_can_be_found(id);
    }
  }

  void deduce_any_template(PieceId cause) {
    for (const Piece& piece : unit_.pieces) {
      if (piece.form == Form::deduction_guide || (piece.form == Form::type && piece.has(trait::kTemplate)))
        note_use(unit_.name_of(piece), &NameUses::bare, cause);
    }
  }

  void consider_member(PieceId id) {
    const Piece& member = unit_.pieces[id];
    const NameUses& uses = uses_[unit_.name_of(member)];
    const bool is_friend = member.has(trait::kFriend);
    // A friend function is no member of any class, unless its name is qualified.
    const bool may_be_member = !is_friend || member.has(trait::kQualified) || member.form != Form::function;
    const PieceId user = std::min(is_friend ? uses.looked_up : kNoPiece, may_be_member ? uses.as_member : kNoPiece);
    if (!slice_[member.parent].is_open) {
      const bool acts_alone =
          member.has(trait::kRedeclaringFriend) && !unit_.pieces[member.parent].has(trait::kTemplated);
      if (acts_alone && user != kNoPiece) keep(id, Rule::friend_declaration, user);
    } else if (is_idle_[member.parent]) {
      return;  // No lookup can enter the class.
    } else if (member.has(trait::kStaysWithClass)) {
      keep(id, Rule::part_of_class, member.parent);
    } else if (user != kNoPiece) {
      keep(id, is_friend ? Rule::friend_declaration : Rule::named_member, user);
    } else if (all_members_needed_by_ != kNoPiece) {
      keep(id, Rule::all_members, all_members_needed_by_);
    }
  }

  /// A lookup of the piece's name reaches its scope.
  void find(PieceId id, Rule rule, PieceId cause) {
    if (found_[id].rule != Rule::dropped) return;
    found_[id] = {.rule = unit_.pieces[id].is_matched_by_arguments() ? Rule::specialization : rule, .cause = cause};
    keep_once_it_can_be_found(id);
  }

  /// Three kinds of piece take more than their name to find, and an operator may have a wire in its place.
  void keep_once_it_can_be_found(PieceId id) {
    const Piece& piece = unit_.pieces[id];
    const auto waits_for = [&](NameId name, PieceId NameUses::* how) {
      if (uses_[name].*how != kNoPiece) return false;
      waiting_[name].push_back(id);
      return true;
    };
    const std::span<const NameId> classes = unit_.list(piece.classes);
    if (piece.has(trait::kOutsideClass)) {
      if (piece.has(trait::kKnownOwner) && waits_for(classes[0], &NameUses::open_class)) return;
    } else if (piece.form == Form::deduction_guide) {
      if (waits_for(unit_.name_of(piece), &NameUses::bare)) return;
    } else if (const PieceId set = operator_sets_.set_of(id); set != kNoPiece) {
      const bool has_wire = bodies_.others == BodyChoice::Others::wired && !is_listed(set);
      if (has_wire && waits_for(unit_.name_of(piece), &NameUses::bare)) return;
    } else if (piece.is_matched_by_arguments()) {
      if (std::ranges::any_of(classes, [&](NameId name) { return waits_for(name, &NameUses::looked_up); })) return;
    }
    keep(id, found_[id].rule, found_[id].cause);
  }

  /// Any kept piece may give rise to a type of its namespace, as a function does with a lambda.
  void associate(ScopeId family) {
    if (is_associated_[family]) return;
    is_associated_[family] = true;
    for (const PieceId id : callable_by_family_[family]) {
      for (const NameId name : unit_.list(unit_.pieces[id].declared)) {
        if (uses_[name].called != kNoPiece) find(id, Rule::argument_lookup, uses_[name].called);
      }
    }
  }

  void keep_earlier_unnamed_types(PieceId cause) {
    std::deque<PieceId>& unnamed = unnamed_types_[unit_.pieces[cause].scope];
    for (; !unnamed.empty() && unnamed.front() < cause; unnamed.pop_front())
      keep(unnamed.front(), Rule::numbers_unnamed_type, cause);
  }

  void need_all_members(PieceId cause) {
    if (all_members_needed_by_ != kNoPiece) return;
    all_members_needed_by_ = cause;
    for (PieceId id = 0; id < unit_.pieces.size(); ++id) {
      if (unit_.pieces[id].is_member()) consider_member(id);
    }
  }

  void add_operand_checks() {
    if (bodies_.others == BodyChoice::Others::open) return;
    for (PieceId id = 0; id < slice_.size(); ++id) {
      const PieceId set = found_[id].rule == Rule::dropped || barred_[id] ? kNoPiece : operator_sets_.set_of(id);
      if (set == kNoPiece) continue;
      if (!slice_[id].is_kept()) slice_[set].operand_check = OperandCheck::wire;
      // Nothing is deduced from a set of overloads that holds a template, so a probe would change `f(&operator+)`.
      const bool is_spelled_out = uses_[unit_.name_of(unit_.pieces[id])].bare != kNoPiece;
      if (guess_ && !is_listed(set))
        slice_[set].operand_check = is_spelled_out ? OperandCheck::unknown : OperandCheck::probe;
    }
  }

  /// One placeholder, where the first of a namespace's overloads was, keeps every lookup stopping where it did.
  void add_placeholders() {
    if (never_chosen_.empty() && policy_.host_code != HostCode::omitted) return;
    std::unordered_set<uint64_t> declared;
    for (PieceId id = 0; id < slice_.size(); ++id) {
      const Piece& piece = unit_.pieces[id];
      if (barred_[id]) {
        // A class keeps its layout: these make it polymorphic, or no longer plain data.
        const bool shapes_class = piece.is_member() && piece.has(trait::kVirtual | trait::kSpecialMember);
        if (shapes_class && slice_[piece.parent].is_open)
          slice_[id] = {.rule = Rule::placeholder, .cause = piece.parent};
      } else if (piece.form == Form::function && piece.is_in_namespace() && found_[id].rule != Rule::dropped &&
                 !never_chosen_.empty()) {
        const bool is_first = declared.insert((uint64_t{piece.scope} << 32U) | unit_.name_of(piece)).second;
        if (is_first && !slice_[id].is_kept()) slice_[id] = {.rule = Rule::placeholder, .cause = found_[id].cause};
      }
    }
  }

  const Unit& unit_;
  const Policy& policy_;
  const BodyChoice& bodies_;
  const std::vector<bool>& never_chosen_;
  const HostPieces host_{unit_, policy_};
  const std::vector<bool>& barred_ = host_.barred();
  Scopes scopes_{unit_};
  const ListIndex by_name_ = index_by_name(unit_, [](const Piece& /*piece*/) { return true; });
  const ListIndex in_namespaces_ = index_by_name(unit_, [](const Piece& piece) { return piece.is_in_namespace(); });
  const ListIndex callable_by_family_{unit_.scopes.size(), [this](const auto& add) {
                                        for (PieceId id = 0; id < unit_.pieces.size(); ++id) {
                                          const Piece& piece = unit_.pieces[id];
                                          if (is_callable(piece)) add(scopes_.family_of(piece.scope), id);
                                        }
                                      }};
  std::unordered_map<ScopeId, std::deque<PieceId>> unnamed_types_;
  std::unordered_map<NameId, std::set<ScopeId>> scopes_of_class_;
  const OperatorSets operator_sets_{unit_};
  std::optional<BodyGuess> guess_;

  Slice slice_ = Slice(unit_.pieces.size());
  std::deque<KeptText> unread_;
  std::vector<Verdict> found_ = Slice(unit_.pieces.size());
  std::vector<NameUses> uses_ = std::vector<NameUses>(unit_.names.size());
  std::unordered_map<NameId, std::vector<PieceId>> waiting_;
  std::unordered_map<const Scopes::Set*, std::unordered_set<NameId>> lookups_;
  std::set<std::tuple<ScopeId, NameId, bool>> redeclared_;
  std::vector<bool> is_idle_ = find_function_objects(unit_);  ///< No text but an idle piece has looked the piece up.
  std::vector<bool> is_associated_ = std::vector<bool>(unit_.scopes.size());
  PieceId all_members_needed_by_ = kNoPiece;
};

}  // namespace

Slice reach(const Unit& unit, const Policy& policy, const BodyChoice& bodies, const std::vector<bool>& never_chosen) {
  return Reacher(unit, policy, bodies, never_chosen).run();
}

bool asks_for_source_positions(const Unit& unit, const Slice& slice) {
  const auto asks = [](Mention mention) {
    return mention.name >= "__builtin_source_location"_w && mention.name <= "__builtin_COLUMN"_w;
  };
  for (PieceId id = 0; id < slice.size(); ++id) {
    const Piece& piece = unit.pieces[id];
    if (!slice[id].is_kept()) continue;
    if (std::ranges::any_of(slice[id].is_open ? unit.mentions_of(piece) : unit.mentions_in(piece.head_mentions), asks))
      return true;
  }
  return false;
}

}  // namespace whittle::slice

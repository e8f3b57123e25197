#include "slice/reach.hpp"

#include <algorithm>
#include <deque>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "slice/guards.hpp"
#include "slice/list_index.hpp"
#include "slice/scopes.hpp"

namespace whittle::slice {
namespace {

/// A definition outside its class or namespace that no name stands for, such as a constructor's.
bool is_nameless_definition(const Piece& piece) {
  return piece.has(trait::kQualified) && piece.has(trait::kSpecialMember | trait::kOperator);
}

class Reacher {
 public:
  Reacher(const Unit& unit, const Policy& policy, const std::vector<bool>& never_chosen)
      : unit_(unit),
        policy_(policy),
        never_chosen_(never_chosen),
        scopes_(unit),
        by_name_(unit.names.size(), [this](const auto& add) { for_each_declared(add); }),
        by_family_(unit.scopes.size(), [this](const auto& add) { for_each_callable(add); }),
        members_(unit.pieces.size(), [this](const auto& add) { for_each_member(add); }),
        slice_(unit.pieces.size()),
        found_(unit.pieces.size()),
        names_(unit.names.size()),
        entered_(unit.scopes.size()),
        associated_(unit.scopes.size()) {}

  Slice run() && {
    for (const auto& [function, type] : vector_makers()) {
      if (const NameId maker = unit_.names.find(function)) made_types_.emplace(maker, unit_.names.find(type));
    }
    const std::vector<Rule> roots = find_roots(unit_, policy_);
    for (PieceId id = 0; id < roots.size(); ++id) {
      if (roots[id] != Rule::dropped) keep(id, {roots[id]});
    }
    for (PieceId id = 0; id < roots.size(); ++id) {
      if (is_nameless_definition(unit_.pieces[id])) find(id, {Rule::outside_definition});
      if (is_symbolic_operator(unit_.pieces[id])) operators_.push_back(id);
      if (unit_.pieces[id].has(trait::kUnnamedType)) unnamed_types_[unit_.pieces[id].scope].push_back(id);
    }
    // Breadth first, so that the chain of causes that explains a piece is a short one.
    for (size_t next = 0; next < kept_.size(); ++next) visit(kept_[next]);  // NOLINT(modernize-loop-convert): grows
    add_placeholders();
    return std::move(slice_);
  }

 private:
  struct NameState {
    PieceId spelled_in = kNoPiece;
    PieceId named_as_member_in = kNoPiece;
    PieceId called_in = kNoPiece;
    bool called_with_template_arguments = false;
    bool needs_every_overload = false;
  };

  void for_each_declared(const auto& add) const {
    for (PieceId id = 0; id < unit_.pieces.size(); ++id) {
      if (is_nameless_definition(unit_.pieces[id])) continue;
      for (const NameId name : unit_.list(unit_.pieces[id].declared)) add(name, id);
    }
  }

  void for_each_callable(const auto& add) const {
    for (PieceId id = 0; id < unit_.pieces.size(); ++id) {
      if (is_callable(unit_.pieces[id])) add(scopes_.family_of(unit_.pieces[id].scope), id);
    }
  }

  void for_each_member(const auto& add) const {
    for (PieceId id = 0; id < unit_.pieces.size(); ++id) {
      if (unit_.pieces[id].is_member()) add(unit_.pieces[id].parent, id);
    }
  }

  static bool is_in_namespace(const Piece& piece) { return !piece.is_member() && !piece.has(trait::kQualified); }

  static bool is_callable(const Piece& piece) {
    return is_in_namespace(piece) && (piece.form == Form::function || piece.form == Form::using_declaration ||
                                      piece.has(trait::kDefinesFriend) || piece.declared.count > 1);
  }

  /// `new`, `delete` and literal suffixes are mentioned where they are used. Other operators could be anywhere.
  bool is_symbolic_operator(const Piece& piece) const {
    if (!is_in_namespace(piece) || !piece.has(trait::kOperator | trait::kDefinesFriend)) return false;
    return std::ranges::any_of(unit_.list(piece.declared), [this](NameId id) {
      const std::string_view name = unit_.names.spelling(id);
      return name.starts_with("operator") && !name.starts_with("operator\"") && name != "operator new" &&
             name != "operator delete";
    });
  }

  /// What cannot be in the slice of a file for nvcc, even where lookup finds it.
  bool is_barred(const Piece& piece) const {
    if (is_host_code(piece, policy_)) return true;
    if (!is_in_namespace(piece) || piece.origin < Origin::toolkit) return false;
    const auto has_namesake = [&](const auto& fits) {
      return std::ranges::any_of(by_name_[unit_.name_of(piece)],
                                 [&](PieceId other) { return fits(unit_.pieces[other]); });
    };
    // For want of <stdint.h>, libcu++ declares its names, with other types than nvcc has.
    if (piece.form == Form::alias && piece.origin == Origin::toolkit && piece.scope == kGlobalScope) {
      return has_namesake([](const Piece& other) { return other.origin == Origin::stand_in; });
    }
    // The rest build on parts of the host's library that have no stand-in.
    if (piece.form == Form::type && piece.has(trait::kSpecialization)) {
      return !has_namesake([&](const Piece& other) {
        return other.form == Form::type && !other.has(trait::kSpecialization) &&
               scopes_.family_of(other.scope) == scopes_.family_of(piece.scope);
      });
    }
    const bool is_from_std =
        std::ranges::any_of(unit_.mentions_of(piece), [](Mention m) { return m.qualifier == "std"_w; });
    return piece.form == Form::using_declaration && is_from_std && !has_namesake([this](const Piece& other) {
             return unit_.scopes[other.scope].name == "std"_w && unit_.scopes[other.scope].parent == kGlobalScope;
           });
  }

  void keep(PieceId id, Verdict verdict) {
    if (slice_[id].is_kept() || (policy_.omits_host_code && is_barred(unit_.pieces[id]))) return;
    if (id < never_chosen_.size() && never_chosen_[id] && !is_root(verdict.rule)) return;
    slice_[id] = verdict;
    kept_.push_back(id);
  }

  /// Lookup has found the piece. It is kept as soon as its guards are spelled.
  void find(PieceId id, Verdict verdict, bool every_overload = false) {
    const Piece& piece = unit_.pieces[id];
    if (found_[id].rule == Rule::dropped) {
      found_[id] = verdict;
      check_guards(id);
    }
    if (!every_overload) return;
    if (piece.form == Form::function) keep(id, verdict);
    // The overloads are those that the using-declaration names, wherever they are.
    if (piece.form == Form::using_declaration) {
      for (const NameId name : unit_.list(piece.declared)) need_every_overload(name);
    }
  }

  void check_guards(PieceId id) {
    const Piece& piece = unit_.pieces[id];
    const bool guards_overload = piece.form == Form::function && !piece.has(trait::kQualified);
    const auto is_spelled = [this](NameId guard) { return names_[guard].spelled_in != kNoPiece; };
    const std::span<const NameId> guards = unit_.list(piece.guards);
    const bool is_open =
        piece.has(trait::kAnyGuard) ? std::ranges::any_of(guards, is_spelled) : std::ranges::all_of(guards, is_spelled);
    if (!is_open && !(guards_overload && names_[unit_.name_of(piece)].needs_every_overload)) {
      for (const NameId guard : guards) {
        if (is_spelled(guard)) continue;
        waiting_[guard].push_back(id);
        if (!piece.has(trait::kAnyGuard)) break;
      }
      return;
    }
    Verdict verdict = found_[id];
    if (verdict.cause == kNoPiece && piece.guards.count != 0)
      verdict.cause = names_[unit_.list(piece.guards)[0]].spelled_in;
    keep(id, verdict);
  }

  void visit(PieceId id) {
    const Piece& piece = unit_.pieces[id];
    if (piece.form == Form::namespace_link) return;
    if (piece.is_member()) keep(piece.parent, {Rule::encloses_member, id});
    if (piece.has(trait::kNeedsAllMembers)) need_all_members(id);
    enter_scope(piece.scope, id);
    if (piece.has(trait::kUnnamedType)) keep_earlier_unnamed_types(id);
    for (const PieceId member : members_[id]) {
      const PieceId speller = names_[unit_.name_of(unit_.pieces[member])].named_as_member_in;
      if (speller != kNoPiece) keep(member, {Rule::named_member, speller});
      if (all_members_needed_by_ != kNoPiece) keep(member, {Rule::all_members, all_members_needed_by_});
    }
    if (piece.is_member()) follow({.name = unit_.name_of(piece)}, id);
    for (const Mention mention : unit_.mentions_of(piece)) follow(mention, id);
  }

  /// A symbol that holds an unnamed type holds its number among those of its namespace.
  void keep_earlier_unnamed_types(PieceId cause) {
    std::deque<PieceId>& unnamed = unnamed_types_[unit_.pieces[cause].scope];
    for (; !unnamed.empty() && unnamed.front() < cause; unnamed.pop_front())
      keep(unnamed.front(), {Rule::numbers_unnamed_type, cause});
  }

  void need_all_members(PieceId cause) {
    if (all_members_needed_by_ != kNoPiece) return;
    all_members_needed_by_ = cause;
    for (PieceId id = 0; id < unit_.pieces.size(); ++id) {
      const Piece& piece = unit_.pieces[id];
      if (piece.is_member() && slice_[piece.parent].is_kept()) keep(id, {Rule::all_members, cause});
    }
  }

  /// Code in a namespace sees the operators around it, and its types lead argument-dependent lookup there.
  void enter_scope(ScopeId scope, PieceId cause) {
    if (entered_[scope]) return;
    entered_[scope] = true;
    find_operators(scopes_.visible_from(scope), cause);
    associate(scopes_.family_of(scope), cause);
    // The compiler's own types, such as float4, need no declaration.
    associate(kGlobalScope, cause);
  }

  void find_operators(const Scopes::Set& searched, PieceId cause) {
    if (!searched_for_operators_.insert(&searched).second) return;
    for (const PieceId id : operators_) {
      if (searched[unit_.pieces[id].scope]) find(id, {Rule::visible_operator, cause});
    }
  }

  void associate(ScopeId family, PieceId cause) {
    if (associated_[family]) return;
    associated_[family] = true;
    for (const PieceId id : by_family_[family]) {
      if (is_symbolic_operator(unit_.pieces[id])) find(id, {Rule::visible_operator, cause});
      for (const NameId name : unit_.list(unit_.pieces[id].declared)) {
        const NameState& state = names_[name];
        if (state.called_in != kNoPiece)
          find(id, {Rule::argument_lookup, state.called_in}, state.called_with_template_arguments);
      }
    }
  }

  void follow(Mention mention, PieceId cause) {
    spell(mention.name, cause);
    if ((mention.use & Mention::kNoMember) == 0) name_members(mention.name, cause);
    if (!mention.is_looked_up()) return;
    const bool is_qualified = mention.qualifier != kNoName;
    const Scopes::Set& searched =
        is_qualified ? scopes_.members_of(mention.qualifier) : scopes_.visible_from(unit_.pieces[cause].scope);
    if (mention.name == "operator"_w) find_operators(searched, cause);
    if (by_name_[mention.name].empty()) return;
    const bool every_overload = (mention.use & Mention::kEveryOverload) != 0;
    if ((mention.use & Mention::kByArguments) != 0) call(mention.name, cause, every_overload);
    if (!lookups_[&searched].insert(2 * mention.name + (every_overload ? 1 : 0)).second) return;
    for (const PieceId id : by_name_[mention.name]) {
      const Piece& piece = unit_.pieces[id];
      if (!is_in_namespace(piece)) continue;
      if (searched[piece.scope]) {
        find(id, {is_qualified ? Rule::qualified_lookup : Rule::ordinary_lookup, cause}, every_overload);
      } else if (piece.has(trait::kCLinkage)) {
        find(id, {Rule::c_linkage, cause});
      }
    }
  }

  /// Members follow the bare name: which class is meant takes types to tell.
  void name_members(NameId name, PieceId cause) {
    if (names_[name].named_as_member_in != kNoPiece) return;
    names_[name].named_as_member_in = cause;
    for (const PieceId id : by_name_[name]) {
      const Piece& piece = unit_.pieces[id];
      if (piece.is_member() && slice_[piece.parent].is_kept()) keep(id, {Rule::named_member, cause});
    }
  }

  /// So do definitions outside their scope, and guards.
  void spell(NameId name, PieceId cause) {
    if (names_[name].spelled_in != kNoPiece) return;
    names_[name].spelled_in = cause;
    for (auto [made, end] = made_types_.equal_range(name); made != end; ++made) spell(made->second, cause);
    for (const PieceId id : by_name_[name]) {
      const Piece& piece = unit_.pieces[id];
      if (!piece.is_member() && piece.has(trait::kQualified)) find(id, {Rule::outside_definition, cause});
    }
    if (auto waiting = waiting_.extract(name)) {
      for (const PieceId id : waiting.mapped()) check_guards(id);
    }
  }

  void call(NameId name, PieceId cause, bool with_template_arguments) {
    NameState& state = names_[name];
    if (state.called_in != kNoPiece && (state.called_with_template_arguments || !with_template_arguments)) return;
    state.called_in = cause;
    state.called_with_template_arguments = with_template_arguments;
    for (const PieceId id : by_name_[name]) {
      const Piece& piece = unit_.pieces[id];
      if (is_callable(piece) && associated_[scopes_.family_of(piece.scope)])
        find(id, {Rule::argument_lookup, cause}, with_template_arguments);
    }
  }

  void need_every_overload(NameId name) {
    if (std::exchange(names_[name].needs_every_overload, true)) return;
    for (const PieceId id : by_name_[name]) {
      if (found_[id].rule != Rule::dropped && unit_.pieces[id].form == Form::function) check_guards(id);
    }
  }

  /// One stand-in, where the first of a namespace's overloads was, keeps every lookup stopping where it did.
  void add_placeholders() {
    std::unordered_set<uint64_t> declared;
    for (PieceId id = 0; id < slice_.size(); ++id) {
      const Piece& piece = unit_.pieces[id];
      if (policy_.omits_host_code && is_host_code(piece, policy_)) {
        // A class keeps its layout: these make it polymorphic, or no longer plain data.
        const bool shapes_class = piece.is_member() && piece.has(trait::kVirtual | trait::kSpecialMember);
        if (shapes_class && slice_[piece.parent].is_kept()) slice_[id] = {Rule::placeholder, piece.parent};
        continue;
      }
      if (piece.form != Form::function || !is_in_namespace(piece) || found_[id].rule == Rule::dropped) continue;
      const bool is_first = declared.insert((uint64_t{piece.scope} << 32U) | unit_.name_of(piece)).second;
      if (is_first && !slice_[id].is_kept()) slice_[id] = {Rule::placeholder, found_[id].cause};
    }
  }

  const Unit& unit_;
  const Policy& policy_;
  const std::vector<bool>& never_chosen_;
  Scopes scopes_;
  ListIndex by_name_;
  ListIndex by_family_;
  ListIndex members_;
  std::vector<PieceId> operators_;
  std::unordered_multimap<NameId, NameId> made_types_;
  std::unordered_map<ScopeId, std::deque<PieceId>> unnamed_types_;

  Slice slice_;
  std::vector<PieceId> kept_;
  std::vector<Verdict> found_;
  std::vector<NameState> names_;
  std::unordered_map<NameId, std::vector<PieceId>> waiting_;
  std::unordered_map<const Scopes::Set*, std::unordered_set<uint32_t>> lookups_;
  std::unordered_set<const Scopes::Set*> searched_for_operators_;
  std::vector<bool> entered_;
  std::vector<bool> associated_;
  PieceId all_members_needed_by_ = kNoPiece;
};

}  // namespace

Slice reach(const Unit& unit, const Policy& policy, const std::vector<bool>& never_chosen) {
  return Reacher(unit, policy, never_chosen).run();
}

}  // namespace whittle::slice

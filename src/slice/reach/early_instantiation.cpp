#include "slice/reach/early_instantiation.hpp"

#include <algorithm>
#include <set>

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
    const bool counts_body = may_run_early && slice[id].is_open;
    for (const Mention mention : counts_body ? unit.mentions_of(piece) : unit.mentions_in(piece.head_mentions)) {
      if (mention.has(Mention::kByArguments)) is_called[mention.name] = true;
    }
  }
  return is_called;
}

/// Holds, for the name of each class, where the last kept text stands that tells something new about it.
struct LastChanges {
  std::vector<uint32_t> definition;  ///< This may be that of a specialization.
  std::vector<uint32_t> overload;
};

LastChanges find_last_changes(const Unit& unit, const Slice& slice) {
  const std::vector<bool> is_called = find_dependent_calls(unit, slice);
  LastChanges last{std::vector<uint32_t>(unit.names.size()), std::vector<uint32_t>(unit.names.size())};
  for (PieceId id = 0; id < slice.size(); ++id) {
    const Piece& piece = unit.pieces[id];
    if (!slice[id].is_kept() || !piece.is_users()) continue;
    const bool is_in_template = piece.is_member() && unit.pieces[piece.parent].has(trait::kTemplated);
    if (piece.form == Form::type && piece.body.end != 0 && !is_in_template)
      last.definition[unit.name_of(piece)] = piece.end;
    if (piece.is_member() || piece.form != Form::function || piece.has(trait::kKernel)) continue;
    for (const Mention mention : unit.mentions_in(is_called[unit.name_of(piece)] ? piece.head_mentions : Range())) {
      // Libraries add overloads for their class templates throughout, so counting those would keep nearly everything.
      if ((unit.meanings[mention.name] & meaning::kTemplate) == 0) last.overload[mention.name] = piece.begin;
    }
  }
  return last;
}

/// Follows the unit from its start, and knows which of the classes declared so far have a change still to come.
class UnsettledClasses {
 public:
  UnsettledClasses(const Unit& unit, const Slice& slice) : unit_(unit), last_(find_last_changes(unit, slice)) {}

  void note_declaration(const Piece& piece, bool is_kept) {
    for (const NameId name : unit_.list(piece.declared)) {
      uint32_t& settled = settled_at_[name];
      const bool is_own_name = name == unit_.name_of(piece);
      if (is_own_name && piece.form == Form::alias && !piece.is_member()) {
        for (const Mention mention : unit_.mentions_of(piece)) settled = std::max(settled, settled_at_[mention.name]);
      } else if (is_own_name && piece.form == Form::type && piece.body.end != 0) {
        settled = std::max({settled, last_.overload[name], is_kept ? piece.end : 0});
      } else if (!is_own_name || piece.form == Form::type) {  // The class may be incomplete from here on.
        settled = std::max({settled, last_.overload[name], last_.definition[name]});
      }
    }
  }

  bool holds(NameId name, uint32_t position) const { return settled_at_[name] > position; }

 private:
  const Unit& unit_;
  LastChanges last_;
  std::vector<uint32_t> settled_at_ = std::vector<uint32_t>(unit_.names.size());
};

}  // namespace

std::vector<PieceId> find_early_instantiators(const Unit& unit, const Slice& slice) {
  std::vector<PieceId> found;
  if (std::ranges::count(unit.pieces, Origin::user, &Piece::origin) == 0) return found;
  std::vector<bool> is_kept_template(unit.names.size());
  for (PieceId id = 0; id < slice.size(); ++id) {
    const Piece& piece = unit.pieces[id];
    if (slice[id].is_kept() && piece.has(trait::kTemplate) && !piece.has(trait::kOperator | trait::kSpecialMember))
      is_kept_template[unit.name_of(piece)] = true;
  }
  UnsettledClasses unsettled(unit, slice);
  for (PieceId id = 0; id < slice.size(); ++id) {
    const Piece& piece = unit.pieces[id];
    unsettled.note_declaration(piece, slice[id].is_kept());
    if (is_root(slice[id].rule) || piece.origin != Origin::user || piece.has(trait::kTemplated)) continue;
    // Inside its class, a function's body is compiled as if it stood after the class.
    const bool is_deferred = piece.is_member() && piece.has(trait::kBody);
    const uint32_t position = is_deferred ? unit.pieces[piece.parent].end : piece.begin;
    std::set<NameId> classes;
    std::set<NameId> templates;
    for (const Mention mention : unit.mentions_of(piece)) {
      if (mention.name == unit.name_of(piece)) continue;
      if (unsettled.holds(mention.name, position)) classes.insert(mention.name);
      if (is_kept_template[mention.name]) templates.insert(mention.name);
    }
    // A class template that is the only one named is instantiated itself, which is an error while it is incomplete.
    if (!classes.empty() && !templates.empty() && (classes.size() > 1 || classes != templates)) found.push_back(id);
  }
  return found;
}

}  // namespace whittle::slice

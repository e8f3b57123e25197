#include "slice/reach/early_instantiation.hpp"

#include <algorithm>
#include <ranges>
#include <set>

namespace whittle::slice {
namespace {

/// Marks the names that the kept templates may call with arguments of a dependent type.
std::vector<bool> find_dependent_calls(const Unit& unit, const Slice& slice) {
  std::vector<bool> is_called(unit.names.size());
  for (PieceId id = 0; id < slice.size(); ++id) {
    const Piece& piece = unit.pieces[id];
    if (!slice[id].is_kept() || !piece.has(trait::kTemplated)) continue;
    // The body of an ordinary function is instantiated at the end of the unit, wherever it was first used.
    const bool may_run_early = piece.form != Form::function || piece.has(trait::kConstexpr | trait::kDeducedType);
    const bool counts_body = may_run_early && slice[id].is_open;
    for (const Mention mention : counts_body ? unit.mentions_of(piece) : unit.mentions_in(piece.head_mentions)) {
      if (mention.has(Mention::kByArguments)) is_called[mention.name] = true;
    }
  }
  return is_called;
}

/// The name of a class comes first among those that its definition declares.
bool defines_class(const Unit& unit, const Piece& piece) {
  const bool has_declarators = piece.form != Form::function && piece.declared.count > 1 &&
                               (unit.meanings[unit.name_of(piece)] & meaning::kType) != 0;
  return piece.body.end != 0 && (piece.form == Form::type || has_declarators);
}

bool is_plain_alias(const Piece& piece) {
  return piece.form == Form::alias && piece.body.end == 0 && (!piece.is_member() || !piece.has(trait::kTemplated));
}

/// Libraries add overloads for their class templates and for numbers throughout, so counting those would keep nearly
/// everything.
bool may_be_plain_class(Meanings meanings) {
  return (meanings & (meaning::kType | meaning::kCompoundType)) != 0 && (meanings & meaning::kTemplate) == 0;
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
    if (defines_class(unit, piece) && !is_in_template) last.definition[unit.name_of(piece)] = piece.end;
    if (piece.is_member() || piece.form != Form::function || piece.has(trait::kKernel)) continue;
    for (const Mention mention : unit.mentions_in(is_called[unit.name_of(piece)] ? piece.head_mentions : Range())) {
      if (may_be_plain_class(unit.meanings[mention.name])) last.overload[mention.name] = piece.begin;
    }
  }
  // An overload for an alias is one for the class that it names.
  for (const Piece& piece : std::views::reverse(unit.pieces)) {
    const uint32_t position = is_plain_alias(piece) ? last.overload[unit.name_of(piece)] : 0;
    for (const Mention mention : unit.mentions_in(position != 0 ? piece.head_mentions : Range())) {
      uint32_t& aliased = last.overload[mention.name];
      if (may_be_plain_class(unit.meanings[mention.name])) aliased = std::max(aliased, position);
    }
  }
  return last;
}

/// Follows the unit from its start, and knows which of the classes declared so far have a change still to come.
class UnsettledClasses {
 public:
  UnsettledClasses(const Unit& unit, const Slice& slice) : unit_(unit), last_(find_last_changes(unit, slice)) {}

  void note_declaration(const Piece& piece, bool is_kept) {
    const std::span<const NameId> names = unit_.list(piece.declared);
    if (names.empty()) return;
    const bool is_definition = defines_class(unit_, piece) || (piece.form == Form::alias && piece.body.end != 0);
    // These classes may be incomplete from here on.
    for (const NameId name : names.subspan(piece.form == Form::type && !is_definition ? 0 : 1))
      settled_at_[name] = std::max(settled_at_[name], last_.definition[name]);
    uint32_t& settled = settled_at_[names[0]];
    if (is_definition) {
      // An overload for a base serves the class too.
      uint32_t& overload = last_.overload[names[0]];
      for (const Mention base : unit_.mentions_in(piece.has(trait::kTemplated) ? Range() : piece.body_mentions))
        overload = std::max(overload, last_.overload[base.name]);
      settled = std::max({settled, overload, is_kept ? piece.end : 0});
    } else if (is_plain_alias(piece)) {
      for (const Mention mention : unit_.mentions_of(piece)) settled = std::max(settled, settled_at_[mention.name]);
    }
  }

  /// Tells whether the name is that of a plain class whose definition is still to come.
  bool is_incomplete(NameId name, uint32_t position) const {
    return (unit_.meanings[name] & (meaning::kType | meaning::kTemplate)) == meaning::kType &&
           last_.definition[name] > position;
  }
  bool holds(NameId name, uint32_t position) const { return settled_at_[name] > position; }

 private:
  const Unit& unit_;
  LastChanges last_;
  std::vector<uint32_t> settled_at_ = last_.overload;
};

}  // namespace

std::vector<PieceId> find_early_instantiators(const Unit& unit, const Slice& slice) {
  std::vector<PieceId> found;
  // The rest of the main file is in the slice anyway, or is the host's.
  const auto may_be_left_out = [&](PieceId id) {
    const Piece& piece = unit.pieces[id];
    return !is_root(slice[id].rule) &&
           (piece.origin == Origin::user || (piece.is_users() && piece.has(trait::kKernel)));
  };
  if (std::ranges::none_of(std::views::iota(PieceId{0}, static_cast<PieceId>(slice.size())), may_be_left_out))
    return found;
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
    if (!may_be_left_out(id)) continue;
    // Inside its class, a function's body is compiled as if it stood after the class.
    const bool is_deferred = piece.is_member() && piece.has(trait::kBody);
    const uint32_t position = is_deferred ? unit.pieces[piece.parent].end : piece.begin;
    std::set<NameId> classes;
    std::set<NameId> templates;
    for (const Mention mention : unit.mentions_of(piece)) {
      if (mention.name == unit.name_of(piece)) continue;
      // A template instantiates at once what does not depend on its parameters, which takes a plain class.
      const bool may_be_early = !piece.has(trait::kTemplated) || unsettled.is_incomplete(mention.name, position);
      if (may_be_early && unsettled.holds(mention.name, position)) classes.insert(mention.name);
      if (is_kept_template[mention.name]) templates.insert(mention.name);
    }
    // A class template that is the only one named is instantiated itself, which is an error while it is incomplete.
    if (!classes.empty() && !templates.empty() && (classes.size() > 1 || classes != templates)) found.push_back(id);
  }
  return found;
}

}  // namespace whittle::slice

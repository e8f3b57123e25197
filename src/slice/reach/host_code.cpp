#include "slice/reach/host_code.hpp"

#include <algorithm>
#include <set>

#include "slice/reach/small_headers.hpp"
#include "slice/reach/users.hpp"
#include "slice/symbols/scopes.hpp"
#include "slice/syntax/lexer.hpp"
#include "support/text.hpp"

namespace whittle::slice {
namespace {

/// A constexpr function serves constant expressions, and one that is defaulted takes its caller's space.
bool is_host_function(const Piece& function) {
  if (function.has(trait::kHost)) return true;
  const bool is_defaulted = function.has(trait::kDefinition) && !function.has(trait::kBody | trait::kVirtual);
  return !function.has(trait::kConstexpr) && !is_defaulted;
}

/// A function that is only declared, and that only its name can call, may serve decltype in device code.
bool may_serve_decltype(const Piece& piece) {
  constexpr Traits kMore =
      trait::kHost | trait::kBody | trait::kSpecialMember | trait::kOperator | trait::kVirtual | trait::kFriend;
  return piece.form == Form::function && !piece.has(kMore) && (piece.is_member() || piece.has(trait::kTemplate));
}

bool is_first_declaration(const Piece& piece) { return piece.is_member() && !piece.has(trait::kFriend); }

/// Knows which declarations may give __device__ to another that does not repeat it.
class DeviceDeclarations {
 public:
  explicit DeviceDeclarations(const Unit& unit) : unit_(unit) {
    for (const Piece& piece : unit.pieces) {
      if (!piece.has(trait::kDevice | trait::kKernel)) continue;
      const bool is_only_declared = !piece.has(trait::kDefinition);
      for (const NameId name : unit.list(piece.declared)) {
        if (is_only_declared || piece.has(trait::kTemplated)) in_any_scope_[name] = true;
        if (is_only_declared && !is_first_declaration(piece)) in_namespaces_.emplace(piece.scope, name);
      }
    }
  }

  bool may_precede(const Piece& piece) const {
    if (piece.has(trait::kHost) || is_first_declaration(piece)) return false;
    const NameId name = unit_.name_of(piece);
    const bool is_from_afar = piece.has(trait::kQualified | trait::kSpecialization | trait::kCLinkage);
    return is_from_afar ? in_any_scope_[name] : in_namespaces_.contains({piece.scope, name});
  }

 private:
  const Unit& unit_;
  std::vector<bool> in_any_scope_ = std::vector<bool>(unit_.names.size());
  std::set<std::pair<ScopeId, NameId>> in_namespaces_;
};

/// A constructor's initializers and a deduced type belong to what callers see.
bool can_have_stub(const Unit& unit, const Piece& function) {
  return function.has(trait::kBody) && !function.has(trait::kConstexpr | trait::kDeducedType) &&
         function.body.end != 0 && unit.text[function.body.begin] == '{';
}

std::vector<bool> find_barred(const Unit& unit, const Policy& policy) {
  std::vector<bool> barred(unit.pieces.size());
  const Scopes scopes(unit);
  std::vector<bool> has_stand_in(unit.names.size());
  std::vector<bool> is_in_std(unit.names.size());
  std::set<std::pair<ScopeId, NameId>> primary_classes;
  for (const Piece& piece : unit.pieces) {
    const Scope& scope = unit.scopes[piece.scope];
    for (const NameId name : unit.list(piece.declared)) {
      if (piece.origin == Origin::stand_in && !piece.is_member()) has_stand_in[name] = true;
      if (piece.has(trait::kSpecialization)) continue;
      if (scope.name == "std"_w && scope.parent == kGlobalScope) is_in_std[name] = true;
      if (piece.form == Form::type) primary_classes.emplace(scopes.family_of(piece.scope), name);
    }
  }
  const auto lacks_its_basis = [&](const Piece& piece) -> bool {
    const NameId name = unit.name_of(piece);
    // For want of <stdint.h>, libcu++ declares its names, with other types than nvcc has.
    if (piece.form == Form::alias)
      return piece.origin == Origin::toolkit && piece.scope == kGlobalScope && has_stand_in[name];
    if (piece.form == Form::type && piece.has(trait::kSpecialization))
      return !primary_classes.contains({scopes.family_of(piece.scope), name}) && !is_in_std[name];
    return piece.form == Form::using_declaration && !is_in_std[name] &&
           std::ranges::any_of(unit.mentions_of(piece), [](Mention m) { return m.qualifier == "std"_w; });
  };
  for (PieceId id = 0; id < unit.pieces.size(); ++id) {
    const Piece& piece = unit.pieces[id];
    const bool is_omitted =
        policy.host_code == HostCode::omitted && is_host_code(piece, policy) && !may_serve_decltype(piece);
    barred[id] = is_omitted || (piece.is_in_namespace() && piece.origin >= Origin::toolkit && lacks_its_basis(piece));
  }
  return barred;
}

}  // namespace

bool is_host_code(const Piece& piece, const Policy& policy) {
  if (piece.origin < Origin::standard || piece.has(trait::kDevice | trait::kKernel)) return false;
  if (policy.device_is_default && !piece.has(trait::kHost)) return false;
  if (piece.form == Form::variable)
    return !piece.has(trait::kConst | trait::kQualified | trait::kTemplate) && !piece.is_member();
  return piece.form == Form::function && is_host_function(piece);
}

bool may_suppress_host_errors(std::string_view text) {
  // Each has a second number, which differs between releases.
  const auto may_be_one = [](const Lexeme& word) {
    const int number = parse_number<int>(word.text).value_or(0);
    return (number >= 20216 && number <= 20220) || (number >= 3300 && number < 5000);
  };
  return contains(text, "diag") && std::ranges::any_of(lex(text), may_be_one);
}

const Piece* find_rejected_host_code(const Unit& unit, const Policy& policy) {
  const auto suppresses = [&unit](TextSpan pragma) { return may_suppress_host_errors(unit.text_of(pragma)); };
  std::vector<bool> is_declared(unit.names.size());
  for (const Piece& piece : unit.pieces) {
    const bool is_first = !is_declared[unit.name_of(piece)] || is_first_declaration(piece);
    if (piece.has(trait::kDevice | trait::kKernel) || piece.form == Form::opaque) {
      for (const NameId name : unit.list(piece.declared)) is_declared[name] = true;
      for (const Mention mention : unit.mentions_of(piece)) is_declared[mention.name] = true;
    }
    constexpr Traits kUnsure = trait::kQualified | trait::kSpecialization | trait::kUnknownAttribute | trait::kFriend |
                               trait::kRetained | trait::kCLinkage;
    const bool lacks_space =
        !piece.has(trait::kDevice | trait::kKernel) && (!policy.device_is_default || piece.has(trait::kHost));
    if (piece.is_users() && piece.has(trait::kBody) && lacks_space && is_first && !piece.has(kUnsure))
      return std::ranges::any_of(unit.lasting_pragmas, suppresses) ? nullptr : &piece;
  }
  return nullptr;
}

HostPieces::HostPieces(const Unit& unit, const Policy& policy) : unit_(unit) {
  if (!policy.is_for_nvcc()) return;
  if (policy.has_stand_ins) barred_ = find_barred(unit, policy);
  const DeviceDeclarations device_declarations(unit);
  for (PieceId id = 0; id < unit.pieces.size(); ++id) {
    const Piece& piece = unit.pieces[id];
    only_for_host_[id] = is_host_code(piece, policy) && !device_declarations.may_precede(piece);
  }
  if (policy.host_code == HostCode::launches) find_launchers();
}

/// The inline functions of a library run only if other code calls them, and following all of their names would
/// compile most of it. A launch in plain sight counts all the same.
bool HostPieces::may_be_run(const Piece& piece) const {
  if (!piece.is_users() || piece.has(trait::kDevice | trait::kKernel)) return false;
  if (piece.has(trait::kInstantiation)) return !piece.has(trait::kExtern);
  if (piece.has(trait::kTemplated) && !piece.has(trait::kSpecialization)) return false;
  const bool is_code = piece.has(trait::kBody) || piece.form == Form::variable;
  const bool is_inline = piece.is_member() || piece.has(trait::kInline | trait::kStatic | trait::kConst);
  if (!is_code || (piece.has(trait::kExtern) && !piece.has(trait::kBody))) return false;
  return piece.origin == Origin::main || has_small_headers_ || (!is_inline && !piece.has(trait::kSpecialization)) ||
         contains(unit_.text_of(piece), "<<<");
}

void HostPieces::find_launchers() {
  has_small_headers_ = has_small_headers(unit_);
  if (std::ranges::none_of(unit_.pieces, [this](const Piece& piece) { return may_be_run(piece); })) return;
  std::vector<PieceId> targets;
  for (PieceId id = 0; id < unit_.pieces.size(); ++id) {
    const Piece& piece = unit_.pieces[id];
    const bool is_device_variable =
        piece.form == Form::variable && piece.has(trait::kDevice) && piece.is_users() && !piece.has(trait::kConst);
    if (piece.has(trait::kTemplate) && (piece.has(trait::kKernel) || is_device_variable)) targets.push_back(id);
  }
  // Device code is compiled in any case, and with it whatever it launches.
  std::vector<bool> skipped = barred_;
  for (PieceId id = 0; id < unit_.pieces.size(); ++id) {
    const Piece& piece = unit_.pieces[id];
    if (piece.has(trait::kDevice) && !piece.has(trait::kHost) && piece.form == Form::function) skipped[id] = true;
  }
  may_launch_ = find_users(unit_, targets, skipped, [](const Piece& user, bool uses_in_head) {
    // An inline function is compiled only if a root leads to it, so its callers count too.
    return !user.has(trait::kKernel) && (may_pass_instantiation_on(user, uses_in_head) || user.origin != Origin::main);
  });
  bool has_launching_template = false;
  for (PieceId id = 0; id < unit_.pieces.size(); ++id) {
    const Piece& piece = unit_.pieces[id];
    has_launching_template |= may_launch_[id] && piece.is_users() && piece.has(trait::kTemplated);
    // An explicit instantiation declares its template's name, and does not mention it.
    if (has_launching_template && piece.has(trait::kInstantiation)) may_launch_[id] = true;
    has_launching_root_ |= is_launching_root(id);
  }
  if (!has_launching_root_) may_launch_.assign(may_launch_.size(), false);
}

bool HostPieces::is_launching_root(PieceId id) const { return may_launch_[id] && may_be_run(unit_.pieces[id]); }

Rewrite HostPieces::rewrite_of(PieceId id, bool is_rejected) const {
  const Piece& piece = unit_.pieces[id];
  if (piece.form != Form::function) {
    const bool is_constant = piece.is_plain_constant() && !piece.has(trait::kTemplate);
    return is_rejected && is_constant ? Rewrite::not_const : Rewrite::none;
  }
  if (!only_for_host_[id] || !can_have_stub(unit_, piece)) return Rewrite::none;
  // A template may launch whatever it is given.
  const bool may_launch = may_launch_[id] || (piece.has(trait::kTemplated) && has_launching_root_);
  return is_rejected || !may_launch ? Rewrite::stub : Rewrite::none;
}

}  // namespace whittle::slice

#include "slice/symbols/members.hpp"

#include <algorithm>

namespace whittle::slice {
namespace {

/// Tells whether a member affects nothing until its name is looked up: no layout, no vtable and no implicit call.
bool matters_only_by_name(const Tokens& tokens, const Unit& unit, const Declaration& member, const Piece& owner) {
  constexpr Traits kImplicit = trait::kVirtual | trait::kSpecialMember | trait::kRetained;
  const DeclaredName* const name = member.sole_name();
  if (name == nullptr) return false;
  const bool is_library = owner.origin >= Origin::standard && owner.origin != Origin::main;
  if (!is_library && (!unit.is_for_nvcc || owner.origin != Origin::main)) return false;
  const bool is_named = member.has(trait::kOperator) ? is_operator_function(name->id) : is_identifier(name->id);
  if (!is_named || member.has(kImplicit) || (member.has(trait::kQualified) && !member.has(trait::kFriend)))
    return false;
  switch (member.form) {
    case Form::variable:
      return member.has(trait::kStatic) && member.has(trait::kConst) && !member.has(trait::kDevice);
    case Form::function:
      // A defaulted <=> also declares ==.
      return member.has(trait::kBody) || !member.has(trait::kOperator) || !tokens.spells(member.tokens, "default"_w);
    case Form::type:
      // In `friend struct Policy<Host>;` the name may be a template's parameter, which stands for a class of any name.
      return !member.has(trait::kFriend) || member.has(trait::kTemplate) || !owner.has(trait::kTemplated);
    default:
      return member.form == Form::alias;
  }
}

/// Tells whether the parameter's type is the enclosing class, or a pointer or reference to it.
bool is_of_own_class(const Tokens& tokens, TokenRange parameter, NameId class_name) {
  TokenIndex i = parameter.begin;
  while (is_qualifier(tokens[i])) ++i;
  return tokens[i] == class_name && tokens[i + 1] != "<"_w && !tokens.spells(parameter, "::"_w);
}

}  // namespace

std::vector<Declaration> parse_members(const Tokens& tokens, Unit& unit, const Declaration& type) {
  std::vector<Declaration> members;
  for (TokenIndex i = type.class_body.begin; i < type.class_body.end;) {
    const NameId word = tokens[i];
    if (word == ";"_w || word == ":"_w || (word >= "public"_w && word <= "private"_w)) {
      ++i;
      continue;
    }
    members.push_back(parse_declaration(tokens, unit, {i, type.class_body.end}, type.type ? type.type->id : kNoName));
    i = members.back().tokens.end;
  }
  return members;
}

Traits traits_of_member(const Tokens& tokens, const Unit& unit, const Declaration& member, const Piece& owner) {
  Traits traits = matters_only_by_name(tokens, unit, member, owner) ? 0 : trait::kStaysWithClass;
  // With an alias of a function's type, `friend Function f;` reads as a variable.
  if (!member.has(trait::kFriend) || (member.form != Form::function && member.form != Form::variable)) return traits;
  const Piece* outermost = &owner;
  while (outermost->is_member()) outermost = &unit.pieces[outermost->parent];
  // A template takes its attributes, the names of its parameters and what its head finds from its first declaration.
  const bool may_declare_template_first = member.has(trait::kTemplate) && !member.has(trait::kQualified);
  const bool adds_to_function =
      outermost->has(trait::kCLinkage) || may_declare_template_first ||
      member.has(trait::kDefinition | trait::kCodeAttribute | trait::kInline | trait::kKernel);
  if (!adds_to_function) return traits;
  if (member.form != Form::function || member.sole_name() == nullptr) return traits | trait::kBlockRedeclaration;
  // Whoever calls or redeclares a function that takes the class must name the class, which brings the friend.
  const std::vector<TokenRange> parameters = split_list(tokens, unit, member.parameters);
  const bool takes_own_class = std::ranges::any_of(
      parameters, [&](TokenRange parameter) { return is_of_own_class(tokens, parameter, unit.name_of(owner)); });
  return takes_own_class ? traits : traits | trait::kRedeclaringFriend;
}

}  // namespace whittle::slice

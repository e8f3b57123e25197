#include "slice/symbols/wire_choice.hpp"

#include <algorithm>

namespace whittle::slice {
namespace {

bool can_be_only_declared(const Tokens& tokens, const Declaration& function, const Piece& piece) {
  // The compiler reports a missing definition only for a function that is inline or has internal linkage.
  const bool is_inline = piece.is_member() || piece.has(trait::kInline | trait::kStatic);
  constexpr Traits kNeedsBody = trait::kConstexpr | trait::kVirtual | trait::kQualified | trait::kUnknownAttribute |
                                trait::kCLinkage | trait::kKernel;
  const TokenRange head{function.tokens.begin, function.definition.begin};
  // Only the definition of a friend may have standard attributes or default arguments.
  const bool must_define =
      piece.has(trait::kFriend) && (tokens.spells(head, "["_w) || tokens.spells(function.parameters, "="_w));
  return is_inline && !piece.has(kNeedsBody) && !must_define && !tokens.spells(head, "auto"_w);
}

void assert_on_own_parameter(const Declaration& declaration, Piece& piece) {
  for (const TemplateParameter& parameter : declaration.template_parameters) {
    if (parameter.name == kNoName || (parameter.is_template && !parameter.is_pack)) continue;
    piece.dependent_name = parameter.name;
    if (parameter.is_pack) {
      piece.wire = Wire::assert_on_pack;
    } else if (parameter.is_type) {
      piece.wire = Wire::assert_on_type;
      return;
    } else {
      piece.wire = Wire::assert_on_value;
    }
  }
}

}  // namespace

void choose_wire(const Tokens& tokens, const Unit& unit, const Declaration& declaration, const Piece* owner,
                 Piece& piece) {
  // The main file's errors must all be reported, and the compiler calls built-in functions without naming them.
  if (piece.origin <= Origin::builtin || piece.origin == Origin::main) return;
  const DeclaredName* const name = declaration.sole_name();
  const TokenRange body = declaration.definition;
  if (name == nullptr || body.empty() || piece.has(trait::kRetained | trait::kUnnamedType)) return;
  if (!piece.has(trait::kTemplated)) {
    // An overrider need not say that it is virtual, and its wire would trip as soon as a vtable refers to it.
    const bool may_override =
        owner != nullptr && unit.text[owner->body.begin] == ':' && (unit.meanings[name->id] & meaning::kVirtual) != 0;
    if (piece.form == Form::function && !may_override && can_be_only_declared(tokens, declaration, piece))
      piece.wire = Wire::declaration;
    return;
  }
  // A body that names nothing is no longer than its wire.
  if (std::none_of(&tokens.token(body.begin), &tokens.token(body.end),
                   [](const Token& t) { return is_identifier(t.id); }))
    return;
  // Overload resolution instantiates such wrappers as that of std::setfill where no guess would expect it.
  constexpr TokenIndex kWrapperTokens = 24;
  if (piece.origin == Origin::standard && piece.form == Form::type && body.end - body.begin <= kWrapperTokens) return;
  if (piece.form == Form::type) {
    // Inside a class, its own name is a dependent type.
    if (name->id != kNoName) piece.wire = Wire::assert_on_type;
    piece.dependent_name = name->id;
  } else if (piece.form == Form::function || (piece.form == Form::variable && piece.has(trait::kTemplate))) {
    assert_on_own_parameter(declaration, piece);
  }
  const bool is_in_named_template = owner != nullptr && owner->has(trait::kTemplated) && owner->form == Form::type;
  if (piece.wire == Wire::none && piece.form == Form::function && is_in_named_template &&
      unit.name_of(*owner) != kNoName) {
    piece.wire = Wire::assert_on_type;
    piece.dependent_name = unit.name_of(*owner);
  }
}

}  // namespace whittle::slice

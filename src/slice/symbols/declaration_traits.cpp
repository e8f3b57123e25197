#include "slice/symbols/declaration_traits.hpp"

#include <algorithm>

#include "slice/symbols/body_effects.hpp"
#include "slice/symbols/code_addresses.hpp"
#include "slice/syntax/cursor.hpp"
#include "slice/syntax/token_patterns.hpp"
#include "support/text.hpp"

namespace whittle::slice {
namespace {

bool has_unnamed_type(const Tokens& tokens, const Unit& unit, const Declaration& declaration) {
  if (declaration.type && declaration.type->id == kNoName) {
    if (declaration.declarators.empty() || !names_its_class(tokens, declaration, declaration.declarators[0]))
      return true;
  }
  // The lambdas in the body of a function, a class or a template are numbered within it.
  const bool has_own_numbers =
      !declaration.definition.empty() && (declaration.type || declaration.has(trait::kBody | trait::kTemplate));
  const TokenIndex body = std::max(declaration.definition.begin, declaration.class_body.begin);
  return any_token(declaration.tokens, [&](TokenIndex i) {
    if ((unit.meanings[tokens[i]] & meaning::kMakesLambda) != 0) return i < body || !declaration.has(trait::kTemplate);
    if (has_own_numbers && i >= body) return false;
    return starts_lambda(tokens, i) || (declaration.form == Form::opaque && tokens[i] == "{"_w);
  });
}

/// Tells whether the declaration is as simple as `constexpr auto f = ns::Function{};` or `constexpr Function f;`.
bool only_names_its_type(const Tokens& tokens, const Unit& unit, const Declaration& declaration) {
  if (declaration.form != Form::variable || declaration.has(trait::kTemplate | trait::kCodeAttribute)) return false;
  bool is_deduced = false;
  for (TokenIndex i = declaration.specifiers; i < declaration.tokens.end; ++i) {
    const NameId word = tokens[i];
    is_deduced |= word == "auto"_w;
    // An initializer of another type could be converted by any code.
    const bool is_punctuation = word == "::"_w || (word == "="_w && is_deduced) || word == ";"_w || word == "}"_w ||
                                (word == "{"_w && tokens[i + 1] == "}"_w);
    const bool is_name =
        is_identifier(word) && (tokens[i + 1] != "::"_w || (unit.meanings[word] & meaning::kType) == 0);
    if (word == "__attribute__"_w) {
      i = tokens.skip(i + 1) - 1;
    } else if (!is_punctuation && !is_name && !is_specifier(word) && word != "auto"_w) {
      return false;
    }
  }
  return true;
}

/// Tells whether the declaration gives an attribute to a class that it only names, as `struct alignas(8) X* p` does.
bool adds_to_other_class(const Tokens& tokens, const Unit& unit, const Declaration& declaration) {
  const TokenIndex end = declaration.class_body.empty() ? declaration.tokens.end : declaration.class_body.begin;
  return any_token({declaration.tokens.begin, end}, [&](TokenIndex i) {
    if (!is_class_key(tokens[i])) return false;
    Cursor cursor(tokens, unit, {i + 1, declaration.tokens.end});
    if ((cursor.attributes() & trait::kCodeAttribute) == 0 || !is_identifier(cursor.peek())) return false;
    const TokenIndex name = cursor.name().token;
    const bool is_own = declaration.type && declaration.type->token == name && !declaration.has(trait::kFriend);
    return !is_own && cursor.peek() != "{"_w && cursor.peek() != ":"_w && cursor.peek() != "final"_w;
  });
}

bool is_alignment(const Tokens& tokens, TokenRange attribute) {
  return any_token(attribute, [&](TokenIndex i) {
    return tokens[i] == "alignas"_w || tokens.text(i) == "aligned" || tokens.text(i) == "__aligned__";
  });
}

/// Tells whether the text gives an alignment to an alias or to a template's argument, rather than to a class or an
/// object.
bool aligns_type(const Tokens& tokens, TokenRange text) {
  bool is_alias = false;
  bool is_aligned = false;
  for (TokenIndex i = text.begin; i < text.end; ++i) {
    const NameId word = tokens[i];
    if (is_attribute_keyword(word) || (word == "["_w && tokens[i + 1] == "["_w)) {
      const NameId previous = tokens[i - 1];
      const TokenIndex end = tokens.skip(word == "["_w ? i : i + 1);
      if (is_class_key(previous) || !is_alignment(tokens, {i, end})) continue;
      if (previous == "<"_w || previous == ","_w || tokens[end] == ">"_w || tokens[end] == ","_w) return true;
      is_aligned = true;
      i = end - 1;
    } else if (word == "{"_w && is_alias) {
      i = tokens.partner(i);
    } else if (word == ";"_w || word == "{"_w) {
      if (is_alias && is_aligned) return true;
      is_alias = is_aligned = false;
    } else {
      is_alias |= word == "typedef"_w || word == "using"_w;
    }
  }
  return false;
}

/// A pragma inside a declaration may last only to the end of a body or of a parameter list, so it cannot be moved out.
/// An nv_abi pragma there also changes the function that it stands before.
bool confines_pragma(const Tokens& tokens, TokenRange declaration) {
  return std::ranges::any_of(tokens.pragmas_before(declaration.begin + 1, declaration.end - 1), &Pragma::affects_code);
}

}  // namespace

bool names_its_class(const Tokens& tokens, const Declaration& declaration, const DeclaredName& name) {
  return declaration.form == Form::alias && declaration.type && declaration.type->id == kNoName &&
         tokens[declaration.specifiers] == "typedef"_w && is_class_key(tokens[declaration.specifiers + 1]) &&
         tokens[name.token - 1] == "}"_w && tokens[name.token + 1] == ";"_w;
}

bool may_be_volatile(const Tokens& tokens, const Unit& unit, TokenRange type) {
  return any_token(type, [&](TokenIndex i) {
    const std::string_view word = unit.names.spelling(tokens[i]);
    return contains(word, "volatile") || contains(word, "decltype") ||
           (unit.meanings[tokens[i]] & meaning::kVolatileAlias) != 0;
  });
}

Traits traits_of_contents(const Tokens& tokens, const Unit& unit, const Declaration& declaration, bool is_templated) {
  Traits traits = 0;
  if (adds_to_other_class(tokens, unit, declaration)) traits |= trait::kBlockRedeclaration;
  if (only_names_its_type(tokens, unit, declaration)) traits |= trait::kOnlyNamesItsType;
  if (has_unnamed_type(tokens, unit, declaration)) traits |= trait::kUnnamedType;
  if (confines_pragma(tokens, declaration.tokens)) traits |= trait::kRetained;
  const bool is_variable = declaration.form == Form::variable || declaration.has(trait::kLikelyVariable);
  const bool is_constant = is_variable && declaration.has(trait::kConst) && !declaration.declarators.empty();
  if (is_constant && may_hold_address(tokens, unit, declaration, is_templated)) traits |= trait::kMayHoldAddress;
  // `volatile` gives a constant external linkage.
  if (is_constant && !is_templated && !declaration.has(trait::kStatic) &&
      may_be_volatile(tokens, unit, {declaration.specifiers, declaration.declarators[0].token}))
    traits |= trait::kVolatile;
  if (is_constant && declaration.has(trait::kStatic | trait::kTemplate) &&
      !is_surely_number(tokens, unit, declaration, is_templated))
    traits |= trait::kCompoundConstant;
  // The members of a class are pieces of their own.
  const TokenRange own{declaration.tokens.begin,
                       declaration.class_body.empty() ? declaration.tokens.end : declaration.class_body.begin};
  // `noinline` may also stand on a lambda, or inside another attribute, where the parser does not look.
  if (const NameId word = unit.names.find("noinline"); word != kNoName && tokens.spells(own, word))
    traits |= trait::kNoInline;
  if (!is_templated && passes_address(tokens, unit, own)) traits |= trait::kPassesAddress;
  if (aligns_type(tokens, declaration.form == Form::type ? own : declaration.tokens)) traits |= trait::kAlignsType;
  if (declaration.has(trait::kBody) && tokens.spells({declaration.specifiers, declaration.definition.begin}, "auto"_w))
    traits |= trait::kDeducedType;
  // A lambda may stand in any initializer or default argument, so all that is in braces counts as a body.
  const TokenRange all = declaration.tokens;
  for (TokenIndex i = all.begin; i < all.end; ++i) {
    if (tokens[i] != "{"_w) continue;
    if (i + 1 != declaration.class_body.begin) traits |= effects_of_body(tokens, unit, {i + 1, tokens.partner(i)});
    i = tokens.partner(i);
  }
  return traits;
}

Meanings meanings_of_declarator(const Tokens& tokens, const Unit& unit, const Declaration& declaration,
                                bool is_member) {
  Meanings meanings = 0;
  const bool needs_object = is_member && !declaration.has(trait::kStatic | trait::kFriend);
  if (declaration.form == Form::function && !needs_object && !declaration.has(trait::kQualified))
    meanings |= meaning::kFunction;
  if (declaration.form == Form::variable) meanings |= meaning::kValue;
  if (declaration.form == Form::alias || declaration.form == Form::using_declaration) meanings |= meaning::kAlias;
  if (declaration.form != Form::alias) return meanings;
  if (declaration.has(trait::kTemplate) || is_compound(tokens, unit, {declaration.specifiers, declaration.tokens.end}))
    meanings |= meaning::kCompoundType;
  if (may_be_volatile(tokens, unit, declaration.tokens)) meanings |= meaning::kVolatileAlias;
  const auto is_aligned_alias = [&](TokenIndex i) { return (unit.meanings[tokens[i]] & meaning::kAlignedAlias) != 0; };
  const bool is_aligned = aligns_type(tokens, declaration.tokens) ||
                          (declaration.class_body.empty() && any_token(declaration.tokens, is_aligned_alias));
  return is_aligned ? meanings | meaning::kAlignedAlias : meanings;
}

}  // namespace whittle::slice

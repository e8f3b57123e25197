#include "slice/symbols/body_effects.hpp"

#include <utility>

#include "slice/syntax/cursor.hpp"

namespace whittle::slice {
namespace {

/// Holds what has been seen of one statement, up to its first `=` or brace outside any parentheses.
struct StatementHead {
  Traits traits = 0;
  bool is_pointer = false;
  bool has_template_arguments = false;
  size_t unbounded_arrays = 0;
  size_t commas = 0;
  bool has_call_syntax = false;  ///< A name is followed by parentheses, as in the declaration of a function.

  bool has(Traits any) const { return (traits & any) != 0; }

  Traits effects() const {
    Traits effects = traits & (trait::kRetained | trait::kNoInline);
    const bool is_constant = has(trait::kConst) && !has(trait::kDevice) && !is_pointer;
    if (has(trait::kStatic) && is_constant) effects |= traits & trait::kMayHoldAddress;
    if (has(trait::kShared) && !has(trait::kExtern)) effects |= trait::kSharedLocal;
    if (has(trait::kStatic) && !is_constant && !has(trait::kShared)) effects |= trait::kStaticLocal;
    if (has(trait::kDevice) && !has(trait::kShared) && !has_call_syntax) effects |= trait::kStaticLocal;
    // Plain dynamic shared memory adds nothing to its name. Any other extern variable is emitted.
    const bool is_dynamic_shared = has(trait::kShared) && unbounded_arrays > commas;
    if (has(trait::kExtern) && (!is_dynamic_shared || has(trait::kCodeAttribute)))
      effects |= trait::kBlockRedeclaration;
    // With an alias of its type, a function is declared without parentheses.
    const bool may_be_function = has_call_syntax || has(trait::kDevice | trait::kNoInline);
    if (may_be_function && has(trait::kCodeAttribute | trait::kFriend) && !has(trait::kShared))
      effects |= trait::kBlockRedeclaration;
    return effects;
  }
};

Traits trait_of(NameId word) {
  switch (word) {
    case "static"_w:
      return trait::kStatic;
    case "extern"_w:
      return trait::kExtern;
    case "friend"_w:
      return trait::kFriend;
    case "const"_w:
      return trait::kConst;
    case "constexpr"_w:
      return trait::kConst | trait::kConstexpr;
    default:
      return 0;
  }
}

Traits effects_of_block(const Tokens& tokens, const SourceText& source, TokenRange body, bool has_local_types) {
  Traits effects = 0;
  StatementHead head;
  bool is_static = false;  // This lasts through the initializers, to the end of the statement.
  TokenIndex end_of_brackets = 0;
  for (TokenIndex i = body.begin; i <= body.end; ++i) {
    const NameId word = tokens[i];
    const bool starts_statement = tokens[i - 1] != ")"_w || !head.has_call_syntax || !head.has(trait::kDevice);
    const bool is_assembly = word == "asm"_w && starts_statement && !head.has(trait::kExtern);
    const bool is_in_brackets = i < end_of_brackets;
    is_static = word == "static"_w || (is_static && word != ";"_w);
    // In `static const char text[] = "", *next = text;` only the first is a constant.
    if (is_static && word == ","_w && (tokens[i + 1] == "*"_w || tokens[i + 1] == "("_w) && !is_in_brackets)
      effects |= trait::kStaticLocal;
    if (word == "{"_w && is_in_brackets) {
      effects |= effects_of_block(tokens, source, {i + 1, tokens.partner(i)}, has_local_types);
      i = tokens.partner(i);
    } else if (word == ";"_w || word == "}"_w || (word == "="_w && !is_in_brackets)) {
      effects |= std::exchange(head, {}).effects();
    } else if (word == "{"_w) {
      // What has a body here is a lambda or a member of a local class, and redeclares nothing.
      effects |= std::exchange(head, {}).effects() & ~(tokens[i - 1] == ")"_w ? trait::kBlockRedeclaration : 0);
    } else if ((is_attribute_keyword(word) && !is_assembly) || (word == "["_w && tokens[i + 1] == "["_w)) {
      Cursor cursor(tokens, source, {i, body.end});
      head.traits |= cursor.attributes();
      if (!cursor.failed()) i = std::max(i, cursor.position() - 1);
    } else if (word >= "co_await"_w && word <= "co_return"_w) {
      effects |= trait::kNeedsAllMembers;
    } else {
      // None of `sizeof(const int)`, `Span<const int>` and `if constexpr` makes the declared variable a constant.
      head.has_template_arguments |= word == "<"_w;
      const bool is_elsewhere =
          is_in_brackets || tokens[i - 1] == "if"_w || (word == "const"_w && head.has_template_arguments);
      head.traits |= trait_of(word) & ~(is_elsewhere ? trait::kConst | trait::kConstexpr : 0);
      if (opens_group(word) && !is_in_brackets) end_of_brackets = tokens.partner(i);
      if (word == "["_w && tokens[i + 1] == "]"_w) ++head.unbounded_arrays;
      if (word == ","_w) ++head.commas;
      const Meanings meanings = source.meanings[word];
      has_local_types |= word == "typedef"_w || word == "using"_w || is_class_key(word);
      head.is_pointer |= word == "*"_w && !head.has(trait::kConstexpr);
      if (word == "*"_w || word == "auto"_w || (meanings & meaning::kCompoundType) != 0 || has_local_types)
        head.traits |= trait::kMayHoldAddress;
      if ((meanings & meaning::kAlignedAlias) != 0 && head.has(trait::kExtern)) head.traits |= trait::kCodeAttribute;
      head.has_call_syntax |=
          word == "operator"_w || (tokens[i + 1] == "("_w && (is_identifier(word) || word == ")"_w));
    }
  }
  return effects;
}

}  // namespace

Traits effects_of_body(const Tokens& tokens, const SourceText& source, TokenRange body) {
  return effects_of_block(tokens, source, body, false);
}

}  // namespace whittle::slice

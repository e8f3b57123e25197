#include "slice/symbols/body_effects.hpp"

#include <utility>

#include "slice/syntax/cursor.hpp"

namespace whittle::slice {
namespace {

/// Holds what has been seen of one statement, up to its first `=` or brace.
struct StatementHead {
  Traits traits = 0;
  bool is_pointer = false;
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
    if (has_call_syntax && has(trait::kCodeAttribute | trait::kFriend) && !has(trait::kShared))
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

}  // namespace

Traits effects_of_body(const Tokens& tokens, const SourceText& source, TokenRange body) {
  Traits effects = 0;
  StatementHead head;
  bool has_local_types = false;
  for (TokenIndex i = body.begin; i <= body.end; ++i) {
    const NameId word = tokens[i];
    const bool starts_statement = tokens[i - 1] != ")"_w || !head.has_call_syntax || !head.has(trait::kDevice);
    const bool is_assembly = word >= "asm"_w && word <= "__asm__"_w && starts_statement && !head.has(trait::kExtern);
    if (word == ";"_w || word == "="_w || word == "}"_w) {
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
      head.traits |= trait_of(word);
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

}  // namespace whittle::slice

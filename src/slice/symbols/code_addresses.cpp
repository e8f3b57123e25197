#include "slice/symbols/code_addresses.hpp"

#include "slice/syntax/token_patterns.hpp"

namespace whittle::slice {
namespace {

/// Tells whether the name at `i` may be that of a function which is not called there.
bool names_function(const Tokens& tokens, const Unit& unit, TokenIndex i, TokenIndex end) {
  if ((unit.meanings[tokens[i]] & meaning::kFunction) == 0 || tokens[i - 1] == "."_w) return false;
  const TokenIndex next = tokens[i + 1] == "<"_w ? skip_template_arguments(tokens, unit, {i + 1, end}) : i + 1;
  return next != kNoToken && tokens[next] != "("_w && tokens[next] != "::"_w && tokens[next] != "{"_w;
}

NameId last_word_of_type(const Tokens& tokens, const Declaration& variable) {
  TokenIndex type = variable.declarators[0].token - 1;
  while (type > variable.specifiers && is_specifier(tokens[type])) --type;
  return tokens[type];
}

}  // namespace

bool is_compound(const Tokens& tokens, const Unit& unit, TokenRange type) {
  for (TokenIndex i = type.begin; i < type.end; ++i) {
    const NameId word = tokens[i];
    if (is_attribute_keyword(word)) i = tokens.skip(i + 1) - 1;
    const bool is_compound_name = (unit.meanings[word] & meaning::kCompoundType) != 0 && tokens[i + 1] != "::"_w;
    if (is_compound_name || word == "("_w || word == "auto"_w || (is_overloadable(word) && word != ","_w) ||
        (is_class_key(word) && word != "enum"_w))
      return true;
  }
  return false;
}

bool is_surely_number(const Tokens& tokens, const Unit& unit, const Declaration& variable, bool is_templated) {
  const bool is_sure =
      variable.declarators.size() == 1 && (!is_templated || is_type_keyword(last_word_of_type(tokens, variable)));
  return is_sure && !is_compound(tokens, unit, {variable.specifiers, variable.declarators[0].token});
}

bool may_hold_address(const Tokens& tokens, const Unit& unit, const Declaration& variable, bool is_templated) {
  const TokenIndex name = variable.declarators[0].token;
  const bool is_deduced = last_word_of_type(tokens, variable) == "auto"_w;
  const bool is_number = is_surely_number(tokens, unit, variable, is_templated);
  if (!is_templated && !is_number) return true;
  if (points_to_code(tokens, unit, {variable.specifiers, name})) return true;
  // Nearly all constants of templates have dependent types, so for them only the initializer tells.
  return any_token({name + 1, variable.tokens.end}, [&](TokenIndex i) {
    const NameId previous = tokens[i - 1];
    const bool is_address_operator =
        tokens[i] == "&"_w && (previous == "="_w || previous == "{"_w || previous == ","_w);
    const bool is_in_class = previous == "::"_w && !unit.means_only(tokens[i - 2], meaning::kNamespace);
    // In `T::name` the class may be declared later, so only a name that some value has is taken for one.
    const bool is_unknown_member = is_in_class && is_deduced && is_identifier(tokens[i]) && tokens[i + 1] == ";"_w &&
                                   (unit.meanings[tokens[i]] & meaning::kValue) == 0;
    const bool is_converted = is_number ? previous == ")"_w || previous == "&"_w || previous == "("_w : !is_in_class;
    return is_address_operator || is_unknown_member || (!is_number && starts_lambda(tokens, i)) ||
           (is_converted && names_function(tokens, unit, i, variable.tokens.end));
  });
}

bool points_to_code(const Tokens& tokens, const Unit& unit, TokenRange type) {
  return any_token(type, [&](TokenIndex i) {
    const bool ends_pointer = tokens[i] == ")"_w && tokens[i + 1] == "("_w &&
                              tokens.spells({tokens.partner(i), std::min(i, tokens.partner(i) + 2)}, "*"_w);
    const bool is_such_a_type = (unit.meanings[tokens[i]] & meaning::kPointsToCode) != 0 && tokens[i + 1] != "::"_w;
    return ends_pointer || is_such_a_type || tokens[i] == "virtual"_w;
  });
}

bool passes_address(const Tokens& tokens, const Unit& unit, TokenRange range) {
  for (TokenIndex i = range.begin; i < range.end; ++i) {
    if (tokens[i + 1] != "<"_w || (unit.meanings[tokens[i]] & meaning::kTemplate) == 0) continue;
    const TokenIndex end = skip_template_arguments(tokens, unit, {i + 1, range.end});
    if (end == kNoToken) continue;
    const auto is_address = [&](TokenIndex at) {
      const Meanings meanings = unit.meanings[tokens[at]];
      // Members such as `value` share their names with functions all the time.
      const Meanings others =
          meaning::kType | meaning::kCompoundType | meaning::kAlias | (tokens[at - 1] == "::"_w ? meaning::kValue : 0);
      const bool is_enumerator =
          tokens[at - 1] == "::"_w && (unit.meanings[tokens[at - 2]] & meaning::kEnumeration) != 0;
      if (is_enumerator || !may_be_template_argument(tokens, at)) return false;
      return (meanings & meaning::kPointsToCode) != 0 ||
             ((meanings & others) == 0 && names_function(tokens, unit, at, end));
    };
    if (any_token({i + 2, end}, is_address)) return true;
    i = end - 1;
  }
  return false;
}

}  // namespace whittle::slice

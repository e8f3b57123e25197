#include "slice/syntax/parentheses.hpp"

#include <algorithm>

#include "slice/syntax/cursor.hpp"
#include "slice/syntax/token_patterns.hpp"

namespace whittle::slice {
namespace {

/// Tells whether the token stands only in expressions, where it is outside template arguments and array bounds.
bool is_expression_word(const Tokens& tokens, TokenIndex i) {
  const NameId word = tokens[i];
  const bool is_in_declarators = word == "*"_w || word == "&"_w || word == "&&"_w || word == ","_w;
  return word == "<literal>"_w || word == "<string>"_w || word == "{"_w || word == "."_w ||
         (is_overloadable(word) && !is_in_declarators) ||
         (word >= "new"_w && word <= "nullptr"_w && word != "this"_w) ||
         (word > "template"_w && takes_template_arguments(word));
}

/// A parameter list shows itself by a keyword or by two names in a row.
bool starts_parameter(const Tokens& tokens, TokenIndex i) {
  const NameId first = tokens[i];
  const NameId next = tokens[i + 1];
  return first == "..."_w || (is_specifier(first) && first != "typename"_w) || is_class_key(first) ||
         is_attribute_keyword(first) || (is_type_keyword(first) && next != "("_w && next != "{"_w) ||
         (is_identifier(first) && is_identifier(next));
}

/// Looks for an operand that starts like a parameter, as `T(1)` and `T{}` do.
bool holds_expression(const Tokens& tokens, const SourceText& source, TokenRange list) {
  Cursor cursor(tokens, source, list, AngleGuess::every_name);
  while (!cursor.at_end() && cursor.peek() != "="_w) {
    const TokenIndex i = cursor.position();
    const NameId previous = tokens[i - 1];
    const bool takes_operand = previous == "decltype"_w || is_attribute_keyword(previous) || previous == "noexcept"_w;
    if (cursor.peek() == "<"_w && is_identifier(previous)) {
      cursor.template_arguments();
    } else if (is_expression_word(tokens, i)) {
      return true;
    } else {
      cursor.move_to(cursor.peek() == "("_w && !takes_operand ? i + 1 : tokens.skip(i));
    }
  }
  return cursor.failed();
}

}  // namespace

Parentheses judge_parentheses(const Tokens& tokens, const SourceText& source, const Declaration& declaration,
                              TokenRange list) {
  if (list.empty()) return Parentheses::parameters;
  const NameId first = tokens[list.begin];
  const std::vector<TemplateParameter>& own = declaration.template_parameters;
  const auto is_first_value = [first](const TemplateParameter& p) { return p.name == first && p.is_value; };
  if (is_expression_word(tokens, list.begin) || first == "("_w || is_overloadable(first) ||
      std::ranges::any_of(own, is_first_value))
    return Parentheses::initializer;
  // A body, a qualifier or a trailing return type shows a function.
  const NameId next = tokens[list.end + 1];
  const bool may_end = next == ";"_w || next == ","_w || next == ")"_w || is_attribute_keyword(next);
  if (!may_end || starts_parameter(tokens, list.begin)) return Parentheses::parameters;
  if (holds_expression(tokens, source, list)) return Parentheses::likely_initializer;

  const DeclaredName name = Cursor(tokens, source, list).name();
  const auto is_own = [&](TokenIndex i) { return std::ranges::count(own, tokens[i], &TemplateParameter::name) != 0; };
  // Without `typename`, a member that depends on a template's parameter is a value.
  if (first != "typename"_w && any_token({list.begin, name.token}, is_own)) return Parentheses::likely_initializer;
  const auto parameter = std::ranges::find(own, name.id, &TemplateParameter::name);
  const bool is_parameter = parameter != own.end() && name.owner == kNoName;
  const bool may_be_value =
      is_parameter ? parameter->may_be_value : (source.meanings[name.id] & (meaning::kValue | meaning::kFunction)) != 0;
  return may_be_value ? Parentheses::likely_initializer : Parentheses::either;
}

bool has_placeholder(const Tokens& tokens, const SourceText& source, TokenRange parameters) {
  if (!tokens.spells(parameters, "auto"_w)) return false;
  return std::ranges::any_of(split_list(tokens, source, parameters), [&tokens](TokenRange parameter) {
    bool has_auto = false;
    for (TokenIndex i = parameter.begin; i < parameter.end && tokens[i] != "="_w; i = tokens.skip(i))
      has_auto = tokens[i] == "auto"_w || (has_auto && tokens[i] != "->"_w);
    return has_auto;
  });
}

}  // namespace whittle::slice

#pragma once

#include "slice/syntax/tokens.hpp"

namespace whittle::slice {

template <class Test>
bool any_token(TokenRange range, const Test& test) {
  for (TokenIndex i = range.begin; i < range.end; ++i) {
    if (test(i)) return true;
  }
  return false;
}

inline bool starts_lambda(const Tokens& tokens, TokenIndex i) {
  const NameId previous = tokens[i - 1];
  const bool is_subscript = is_identifier(previous) || is_type_keyword(previous) || previous == "operator"_w ||
                            previous == "new"_w || previous == "delete"_w;
  if (tokens[i] != "["_w || is_subscript || tokens[i + 1] == "["_w) return false;
  const TokenIndex next = tokens.skip(i);
  const bool has_attribute = is_attribute_keyword(tokens[next]) || (tokens[next] == "["_w && tokens[next + 1] == "["_w);
  return tokens[next] == "("_w || tokens[next] == "{"_w || tokens[next] == "<"_w || tokens[next] == "->"_w ||
         is_specifier(tokens[next]) || has_attribute;
}

/// Tells whether the possibly qualified name that ends at `i` may be a whole template argument.
inline bool may_be_template_argument(const Tokens& tokens, TokenIndex i) {
  if (tokens[i + 1] != ">"_w && tokens[i + 1] != ","_w && tokens[i + 1] != "<"_w) return false;
  constexpr TokenIndex kLongestPath = 32;
  TokenIndex before = i - 1;
  while (i - before < kLongestPath &&
         (tokens[before] == "::"_w || is_qualifier(tokens[before]) || tokens[before] == "&"_w ||
          (is_identifier(tokens[before]) && tokens[before + 1] == "::"_w)))
    --before;
  return tokens[before] == "<"_w || tokens[before] == ","_w || tokens[before] == ">"_w;
}

}  // namespace whittle::slice

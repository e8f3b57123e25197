#pragma once

#include "slice/syntax/parser.hpp"

namespace whittle::slice {

/// Says what the list in `T name(list);` is. Only the meaning of its names tells a function from a variable.
enum class Parentheses : uint8_t {
  parameters,
  either,
  likely_initializer,  ///< It holds what no parameter can, unless a guess about a name or an angle bracket is wrong.
  initializer,
};

/// Judges the list after a declarator at namespace scope. `declaration` is what has been read before the list.
Parentheses judge_parentheses(const Tokens& tokens, const SourceText& source, const Declaration& declaration,
                              TokenRange list);

/// Tells whether a parameter has the type `auto`, which makes the function a template.
bool has_placeholder(const Tokens& tokens, const SourceText& source, TokenRange parameters);

}  // namespace whittle::slice

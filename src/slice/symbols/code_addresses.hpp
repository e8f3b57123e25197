#pragma once

#include "slice/symbols/unit.hpp"
#include "slice/syntax/parser.hpp"

// NVRTC emits the function that an unused constant points to, and optimises it for unknown callers. Such a constant
// must therefore stay, and so must the code that instantiates it.

namespace whittle::slice {

/// Tells whether the tokens can make a type that is more than a number.
bool is_compound(const Tokens& tokens, const Unit& unit, TokenRange type);

bool is_surely_number(const Tokens& tokens, const Unit& unit, const Declaration& variable, bool is_templated);

/// Tells whether the constant may point to a function.
bool may_hold_address(const Tokens& tokens, const Unit& unit, const Declaration& variable, bool is_templated);

/// Tells whether the tokens spell a pointer to a function, a virtual function, or a type that has one of these.
bool points_to_code(const Tokens& tokens, const Unit& unit, TokenRange type);

/// Tells whether a template argument in the range is a function, or a type that points to one. Any template may keep
/// such an argument in a constant, as integral_constant does.
bool passes_address(const Tokens& tokens, const Unit& unit, TokenRange range);

}  // namespace whittle::slice

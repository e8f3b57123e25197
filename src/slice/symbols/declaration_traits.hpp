#pragma once

#include "slice/symbols/unit.hpp"
#include "slice/syntax/parser.hpp"

namespace whittle::slice {

/// Returns the traits that follow from what a declaration holds, apart from its members. They say what it does even if
/// nothing uses it.
Traits traits_of_contents(const Tokens& tokens, const Unit& unit, const Declaration& declaration, bool is_templated);

/// Returns the meanings that the declaration gives to one of its declarators, beside those of
/// meaning::kAtNamespaceScope.
Meanings meanings_of_declarator(const Tokens& tokens, const Unit& unit, const Declaration& declaration, bool is_member);

/// In `typedef struct {...} name;` the name is the class's only one.
bool names_its_class(const Tokens& tokens, const Declaration& declaration, const DeclaredName& name);

}  // namespace whittle::slice

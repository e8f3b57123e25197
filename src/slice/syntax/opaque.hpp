#pragma once

#include "slice/syntax/parser.hpp"

// This is what can be said of text that the parser does not understand.

namespace whittle::slice {

/// Returns the stretch that starts at `range.begin`. It runs to a semicolon, or to a closing brace before a word that
/// only starts a declaration, so it may cover several declarations.
Declaration opaque_declaration(const Tokens& tokens, TokenRange range);

/// Returns each name that stands where the stretch could declare it.
std::vector<NameId> possibly_declared_names(const Tokens& tokens, TokenRange stretch);

}  // namespace whittle::slice

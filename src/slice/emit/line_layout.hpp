#pragma once

#include <span>
#include <string>

#include "slice/emit/alignment.hpp"
#include "slice/syntax/names.hpp"

namespace whittle::slice {

/// Writes tokens of one preprocessed line at the positions that they had in `file`, directives included.
/// An expansion is longer than its macro's name, and breaking the line would change the line table. So each becomes a
/// macro again, under a short name that is not among `names`.
std::string lay_out(std::span<const Lexeme> tokens, std::span<const SourcePosition> positions, std::string_view file,
                    const NameTable& names);

}  // namespace whittle::slice

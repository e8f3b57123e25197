#pragma once

#include <vector>

#include "headers/translation_unit.hpp"
#include "slice/reach/reach.hpp"

namespace whittle::clang_tool {

/// Returns the kept functions and specializations that Clang never chooses when it reads the slice. What it cannot read
/// is not among them. `name_expressions` are the input's, with their macros expanded.
std::vector<slice::PieceId> find_unchosen(const slice::Unit& unit, const slice::Slice& slice,
                                          const headers::TranslationUnit& input,
                                          const std::vector<std::string>& name_expressions,
                                          const toolkit::Installation& installation);

}  // namespace whittle::clang_tool

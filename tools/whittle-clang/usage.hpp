#pragma once

#include <vector>

#include "compile/job.hpp"
#include "slice/reach.hpp"

namespace whittle::ahead {

/// The kept functions and specializations that Clang, reading the slice, never chooses. What it cannot read is not
/// among them. `name_expressions` are the job's, with their macros expanded.
std::vector<slice::PieceId> find_unchosen(const slice::Unit& unit, const slice::Slice& slice, const compile::Job& job,
                                          const std::vector<std::string>& name_expressions,
                                          const toolkit::Installation& installation);

}  // namespace whittle::ahead

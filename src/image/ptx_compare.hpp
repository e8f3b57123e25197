#pragma once

#include <functional>
#include <string_view>

#include "image/ptx.hpp"
#include "whittle/compiler.hpp"

namespace whittle::image {

/// Compares `ours` with `stock`. It ignores numbers that only count what else the translation unit holds, and the
/// columns of line information. A definition that only `stock` has is a difference, unless `may_be_absent` excuses it.
/// One that only `ours` has is a difference, unless `allows_more` is set.
Verification compare_ptx(std::string_view stock, std::string_view ours,
                         const std::function<bool(const PtxDefinition&)>& may_be_absent, bool allows_more = false);

}  // namespace whittle::image

#pragma once

#include <functional>
#include <string_view>

#include "compile/ptx.hpp"
#include "whittle/compiler.hpp"

namespace whittle::compile {

/// Holds `ours` against `stock`, apart from numbers that count what else the translation unit holds, and from the
/// columns of line information. A definition that only `stock` has is a difference unless `may_be_absent` says so,
/// and one that only `ours` has unless `allows_more`.
Verification compare_ptx(std::string_view stock, std::string_view ours,
                         const std::function<bool(const PtxDefinition&)>& may_be_absent, bool allows_more = false);

}  // namespace whittle::compile

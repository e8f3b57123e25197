#pragma once

#include "slice/syntax/parser.hpp"

namespace whittle::slice {

/// Returns the traits of what a function's body does even if the function is never called: kStaticLocal, kSharedLocal,
/// kMayHoldAddress, kBlockRedeclaration and kRetained. It adds kNeedsAllMembers for a coroutine, and kNoInline for a
/// local function.
Traits effects_of_body(const Tokens& tokens, const SourceText& source, TokenRange body);

}  // namespace whittle::slice

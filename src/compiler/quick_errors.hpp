#pragma once

#include "compiler/slice_compiler.hpp"

// A slice that does not compile may be the slicer's fault, so stock headers normally have the last word. These
// functions spare that compile where the errors are in the user's own text and are sure to be stock NVRTC's.

namespace whittle::compiler {

/// `failed` is the compile of `parsed` in NVRTC's dialect. Returns stock NVRTC's log, or nothing if it cannot be known.
std::optional<std::string> stock_errors_of(const CompiledSlice& failed, headers::ParsedSource& parsed,
                                           const headers::TranslationUnit& input, headers::CompileContext& context);

/// Does the same for a source whose brackets do not match. It needs the source's header index to be stored.
std::optional<std::string> stock_errors_of_unbalanced(const headers::TranslationUnit& input,
                                                      headers::CompileContext& context);

}  // namespace whittle::compiler

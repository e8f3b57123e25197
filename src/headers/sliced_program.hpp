#pragma once

#include "headers/parsed_source.hpp"
#include "slice/emit/alignment.hpp"
#include "slice/reach/reach.hpp"
#include "whittle/report.hpp"

namespace whittle::headers {

/// Returns an aligner that reads the input's source and headers, from memory or from disk.
slice::SourceAligner aligner_for(const TranslationUnit& input);

/// Returns the options with which NVRTC compiles a slice.
std::vector<std::string> sliced_options(const TranslationUnit& input);

/// Tells whether the lines and columns of the slice's tokens reach its code.
bool needs_alignment(const TranslationUnit& input, const slice::Unit& unit, const slice::Slice& slice);

/// Returns the program that NVRTC is given in place of the input. If it `aligns`, each token goes back to
/// the column that it had before macros were expanded.
toolkit::Program sliced_program(const TranslationUnit& input, const ParsedSource& parsed, const slice::Slice& slice,
                                bool aligns);

/// Returns a slice that compiles whether or not NVRTC skips its built-in header.
std::string standalone_text(const slice::Unit& unit, const slice::Slice& slice);

std::vector<FileTokens> count_tokens(const slice::Unit& unit, const slice::Slice& slice);

}  // namespace whittle::headers

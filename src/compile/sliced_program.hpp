#pragma once

#include "compile/parsed_source.hpp"
#include "slice/alignment.hpp"
#include "slice/reach.hpp"
#include "whittle/report.hpp"

namespace whittle::compile {

/// Reads the job's source and headers, from memory or from disk.
slice::SourceAligner aligner_for(const Job& job);

/// What NVRTC is given in place of the job's source.
toolkit::Program sliced_program(const Job& job, const ParsedSource& parsed, const slice::Slice& slice);

/// A slice that compiles whether or not NVRTC skips its built-in header.
std::string standalone_text(const slice::Unit& unit, const slice::Slice& slice);

/// The unit's files whose names the text has in a string, as __FILE__ and assert leave them.
std::set<std::string> spelled_file_names(std::string_view text, const slice::Unit& unit);

std::vector<FileTokens> count_tokens(const slice::Unit& unit, const slice::Slice& slice);

}  // namespace whittle::compile

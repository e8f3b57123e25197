#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "slice/alignment.hpp"
#include "whittle/diagnostic.hpp"

namespace whittle::compile {

/// The message that a line of NVRTC's log starts, without its column.
std::optional<Diagnostic> parse_heading(std::string_view line);

bool has_error(std::string_view log);

/// The logs of two runs as one, with the remark that follows a run's first warning only once.
std::string join_logs(std::string_view first, std::string_view second);

/// The log of a slice, with each quoted line and caret put back as the user wrote it, before macros expanded.
std::string restore_source_lines(std::string_view log, slice::SourceAligner& aligner);

}  // namespace whittle::compile

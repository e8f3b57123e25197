#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "slice/emit/alignment.hpp"
#include "whittle/diagnostic.hpp"

namespace whittle::image {

/// Returns the diagnostic that a line of NVRTC's log starts, without its column.
std::optional<Diagnostic> parse_heading(std::string_view line);

bool has_error(std::string_view log);

/// Returns "file(line): message", or the first line of a log that has no error.
std::string first_error(std::string_view log);

/// Joins the logs of two runs. Warnings about the options, and the remark after a run's first warning, are kept once.
std::string join_logs(std::string_view first, std::string_view second);

/// Returns the log without the warnings for which `is_unwanted` holds, and without the remark on how to suppress them.
std::string without_warnings(std::string_view log, const std::function<bool(const Diagnostic&)>& is_unwanted);
/// Puts the remark of `original` back, after the first warning of `log`.
std::string with_remark_of(std::string_view original, std::string log);

struct RestoredLog {
  std::string text;
  bool is_exact = true;  ///< No quoted line or caret had to be guessed.
};

/// In the log of a slice, this puts each quoted line and caret back as the user wrote it, before macros expanded.
RestoredLog restore_source_lines(std::string_view log, slice::SourceAligner& aligner);

}  // namespace whittle::image

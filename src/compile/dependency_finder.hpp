#pragma once

#include <optional>

#include "cache/dependencies.hpp"
#include "compile/job.hpp"
#include "slice/source_scan.hpp"

namespace whittle::compile {

/// Works out the state of the files that a compile depended on: those it read, and those it sought in vain.
/// `files` are the ones that NVRTC read, from the time of `clock` on. They are added to `scanner`, with the source.
/// Empty where the state cannot be known, as when a file changed meanwhile. Such a result must not be stored.
std::optional<cache::Dependencies> find_dependencies(const Job& job, const std::vector<std::string>& files,
                                                     const cache::FileClock& clock, slice::SourceScanner& scanner);

/// Whether the scanned files may expand to the date or the time.
bool reads_the_clock(const slice::SourceScanner& scanner);

/// A scanner that holds the job's -D options and name expressions, outside its vocabulary.
slice::SourceScanner scanner_for(const Job& job);

}  // namespace whittle::compile

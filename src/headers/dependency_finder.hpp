#pragma once

#include <optional>

#include "cache/dependencies.hpp"
#include "headers/translation_unit.hpp"
#include "slice/directives/source_scan.hpp"

namespace whittle::headers {

/// Works out the state of the files that a compile depended on: those it read, and those it sought in vain.
/// `files` are the ones that NVRTC read, from the time of `clock` on. They are added to `scanner`, with the source.
/// Returns nothing if the state cannot be known, as when a file changed meanwhile, or if the files read the clock. The
/// result must then not be stored.
std::optional<cache::Dependencies> find_dependencies(const TranslationUnit& input,
                                                     const std::vector<std::string>& files,
                                                     const cache::FileClock& clock, slice::SourceScanner& scanner);

/// Tells whether the scanned files may expand to the date or the time.
bool reads_the_clock(const slice::SourceScanner& scanner);

/// Returns a scanner that holds the input's -D options and name expressions. They do not count towards its vocabulary.
slice::SourceScanner scanner_for(const TranslationUnit& input);

}  // namespace whittle::headers

#pragma once

#include <optional>
#include <set>
#include <string>

#include "headers/translation_unit.hpp"
#include "slice/directives/source_scan.hpp"
#include "slice/symbols/unit.hpp"

// A stored result normally still hits after its project has moved. It must not if it spells a path, as __FILE__, an
// assert, a warning or line information does.

namespace whittle::headers {

/// Returns the unit's files whose names stand in a string of the sliced `text`.
std::set<std::string> spelled_file_names(std::string_view text, const slice::Unit& unit);

/// Without a slice, this is all that can be told: whether any scanned file names something that gives a path.
bool may_spell_paths(const slice::SourceScanner& scanner);

/// Returns the value for Dependencies::required_paths. If the only paths in the result are those of included headers,
/// the source may move and still hit, as CuPy's sources do from a new temporary folder each time. The include folders
/// may not.
std::optional<Digest> required_paths(const TranslationUnit& input, const std::set<std::string>& paths_in_code,
                                     std::string_view log);

}  // namespace whittle::headers

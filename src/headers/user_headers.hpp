#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "headers/translation_unit.hpp"

namespace whittle::headers {

/// The user's own headers that a source may include. They are found by following #include lines without preprocessing,
/// so some of them may stand under a false #if.
struct UserHeaders {
  std::map<std::string, std::string> texts;                ///< This maps each path to the file's text.
  std::map<std::string, std::set<std::string>> spellings;  ///< This maps a name in an #include to the paths it led to.
  std::set<std::string> paths;                             ///< These are all the paths that led to the files.
};

/// The search also follows `more_names`, as if the source included each of them in quotes.
UserHeaders find_user_headers(const TranslationUnit& input, const toolkit::Installation& installation,
                              const std::vector<std::string>& more_names = {});

/// Returns the names by which one of the headers can be reached without standing in an #include.
std::vector<std::string> indirect_names(const TranslationUnit& input, const UserHeaders& headers);
/// Finds the user's headers, including those that only one of the indirect_names leads to.
UserHeaders find_user_headers_through_macros(const TranslationUnit& input, const toolkit::Installation& installation);

/// Returns the include folders that are not the toolkit's.
std::vector<std::string> user_folders(const TranslationUnit& input, const toolkit::Installation& installation);

bool is_regular_file(const std::string& path);

/// NVRTC finds an in-memory header only by its exact name. So where the file at `path` includes a neighbour that
/// `is_copied` into memory, this rewrites the #include to give the neighbour's path. Names in `in_memory` stay.
std::string with_neighbours_by_path(std::string text, const std::string& path,
                                    const std::map<std::string, std::string>& in_memory,
                                    const std::function<bool(const std::string&)>& is_copied = is_regular_file);

bool has_byte_order_marks(const UserHeaders& headers);
/// NVRTC rejects a byte-order mark, so this puts a copy without one in memory for each header that has one.
void strip_byte_order_marks(TranslationUnit& input, const UserHeaders& headers);

}  // namespace whittle::headers

#include "self_contained.hpp"

#include <algorithm>

#include "headers/user_headers.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::headers {
namespace {

/// Returns the path among `paths` that a search for `spelling` in `folders` finds, or null.
const std::string* path_found_by(const std::string& spelling, const std::vector<std::string>& folders,
                                 const std::set<std::string>& paths) {
  const auto holds_it = [&spelling](const std::string& folder) { return is_regular_file(path_in(folder, spelling)); };
  const auto folder = std::ranges::find_if(folders, holds_it);
  if (folder == folders.end()) return nullptr;
  const std::optional<FileStamp> wanted = stamp_of(path_in(*folder, spelling));
  const auto path = std::ranges::find_if(paths, [&wanted](const std::string& p) { return stamp_of(p) == wanted; });
  return path == paths.end() ? nullptr : &*path;
}

}  // namespace

SelfContainedSource make_self_contained(const TranslationUnit& input, const toolkit::Installation& installation) {
  const UserHeaders found = find_user_headers_through_macros(input, installation);
  const std::vector<std::string> indirect = indirect_names(input, found);
  SelfContainedSource result{with_neighbours_by_path(input.source, input.name(), input.headers), input.headers};
  for (const auto& [path, text] : found.texts) {
    result.headers[path] = with_neighbours_by_path(std::string(without_byte_order_mark(text)), path, input.headers);
  }
  // There will be no include folders, so each name that was found through one becomes a header that forwards to a path.
  const std::vector<std::string> include_folders = user_folders(input, installation);
  for (const auto& [spelling, paths] : found.spellings) {
    std::vector<std::string> folders = include_folders;
    if (std::ranges::count(indirect, spelling) != 0) folders.insert(folders.begin(), input.paths.folders[0]);
    const std::string* const path = path_found_by(spelling, folders, paths);
    if (path == nullptr || *path == spelling) continue;
    if (!result.headers.emplace(spelling, concat("#include \"", *path, "\"\n")).second) {
      throw Error(ErrorKind::usage,
                  concat("two headers go by the name '", spelling, "'; name the source by its full path"));
    }
  }
  return result;
}

}  // namespace whittle::headers

#include "support/path_allow_list.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "support/file.hpp"

namespace whittle {
namespace {

/// This cannot use realpath, which a confined worker replaces with a function that asks the allow-list.
std::string resolved(std::string_view path) {
  const std::unique_ptr<char, void (*)(void*)> real(::canonicalize_file_name(std::string(path).c_str()), std::free);
  return real ? real.get() : "";
}

}  // namespace

PathAllowList::PathAllowList(const std::vector<std::string>& folders) {
  for (const std::string& folder : folders) {
    for (const std::string& spelling : {folder, resolved(folder)}) {
      if (spelling.starts_with('/')) folders_.push_back(path_in(spelling, ""));
    }
  }
}

bool PathAllowList::holds(std::string_view path) const {
  const std::string closed = std::string(path) + "/";
  return std::ranges::any_of(folders_, [&closed](const std::string& folder) { return closed.starts_with(folder); });
}

bool PathAllowList::admits(std::string_view path) const {
  if (!holds(path)) {
    const std::string closed = std::string(path) + "/";
    return !path.empty() &&
           std::ranges::any_of(folders_, [&closed](const std::string& folder) { return folder.starts_with(closed); });
  }
  // Each step up must end inside, or a path that came back in would show which folders exist outside.
  for (size_t at = path.find("/.."); at != std::string_view::npos; at = path.find("/..", at + 1)) {
    const size_t end = at + 3;
    if ((end == path.size() || path[end] == '/') && !holds(resolved(path.substr(0, end)))) return false;
  }
  return true;
}

}  // namespace whittle

#include "compile/user_headers.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <deque>
#include <filesystem>

#include "compile/source_text.hpp"
#include "slice/source_scan.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::compile {
namespace {

std::vector<slice::HeaderLookup> includes_in(std::string_view text) {
  slice::SourceScanner scanner;
  scanner.add(text, false);
  std::vector<slice::HeaderLookup> lookups = scanner.lookups()[0];
  std::erase_if(lookups, [](const slice::HeaderLookup& lookup) { return lookup.name.empty(); });
  return lookups;
}

bool is_file(const std::string& path) {
  const std::optional<FileStamp> stamp = stamp_of(path);
  return stamp && S_ISREG(stamp->mode);
}

/// From memory, quotes no longer refer to the header's own folder.
std::string with_neighbours_by_path(std::string text, const std::string& path) {
  for (const slice::HeaderLookup& lookup : includes_in(text)) {
    const std::string neighbour = path_in(folder_of(path), lookup.name);
    if (!lookup.is_quoted || neighbour == lookup.name || !is_file(neighbour)) continue;
    const std::string quoted = concat('"', lookup.name, '"');
    for (size_t at = text.find(quoted); at != std::string::npos; at = text.find(quoted, at + 1)) {
      const std::string_view head = trim(std::string_view(text).substr(0, at));
      if (head.ends_with("include") || head.ends_with("include(")) text.replace(at + 1, lookup.name.size(), neighbour);
    }
  }
  return text;
}

}  // namespace

UserHeaders find_user_headers(const Job& job, const toolkit::Installation& installation) {
  std::vector<std::string> folders = job.effective.include_dirs;
  std::erase_if(folders, [&](const std::string& folder) { return installation.is_include_dir(folder); });
  UserHeaders found;
  std::map<std::pair<uint64_t, uint64_t>, std::string> paths;  // By device and inode, so that each has one name.
  std::deque<std::pair<std::string, std::vector<slice::HeaderLookup>>> pending{{job.name(), includes_in(job.source)}};
  for (const std::string& header : job.options.pre_includes)
    pending[0].second.push_back({.name = header, .is_quoted = true});
  for (const auto& [name, text] : job.headers) pending.emplace_back(name, includes_in(text));
  for (; !pending.empty(); pending.pop_front()) {
    for (const slice::HeaderLookup& lookup : pending.front().second) {
      std::vector<std::string> candidates;
      if (lookup.is_quoted || lookup.name.starts_with('/'))
        candidates.push_back(path_in(folder_of(pending.front().first), lookup.name));
      for (const std::string& folder : folders) candidates.push_back(path_in(folder, lookup.name));
      const auto path = std::ranges::find_if(candidates, is_file);
      if (path == candidates.end() || job.headers.contains(lookup.name)) continue;
      const FileStamp stamp = stamp_of(*path).value_or(FileStamp());
      const auto [known, is_new] = paths.try_emplace({stamp.device, stamp.inode}, *path);
      found.spellings[lookup.name].insert(known->second);
      found.spellings[*path].insert(known->second);
      if (!is_new) continue;
      try {
        pending.emplace_back(*path, includes_in(found.texts[*path] = read_source(*path)));
      } catch (const Error&) {
        found.texts.erase(*path);  // NVRTC reports it, if it is really included.
      }
    }
  }
  return found;
}

bool replace_marked_headers(Job& job, const UserHeaders& headers) {
  for (const auto& [path, text] : headers.texts) {
    if (!text.starts_with(kByteOrderMark) || !encoding_problem(text).empty()) continue;
    job.headers[path] = with_neighbours_by_path(text.substr(kByteOrderMark.size()), path);
    job.copied_headers.insert(path);
  }
  // A header in memory is found by its exact name, wherever the #include stands.
  for (const auto& [spelling, paths] : headers.spellings) {
    if (paths.size() == 1 && job.copied_headers.contains(*paths.begin()))
      job.add_own_header(spelling, concat("#include \"", *paths.begin(), "\"\n"));
  }
  return !job.copied_headers.empty();
}

}  // namespace whittle::compile

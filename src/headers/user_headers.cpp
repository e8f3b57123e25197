#include "headers/user_headers.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <deque>

#include "headers/dependency_finder.hpp"
#include "support/source_text.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::headers {
namespace {

std::vector<slice::HeaderLookup> includes_in(std::string_view text) {
  slice::SourceScanner scanner;
  scanner.add(text, false);
  std::vector<slice::HeaderLookup> lookups = scanner.lookups()[0];
  std::erase_if(lookups, [](const slice::HeaderLookup& lookup) { return lookup.name.empty(); });
  return lookups;
}

/// A file whose #include lines are still to be followed.
struct PendingFile {
  std::string path;
  std::vector<slice::HeaderLookup> lookups;
};

/// Searches as the preprocessor does. Returns empty text if the header is in none of the folders.
std::string find_header(const slice::HeaderLookup& lookup, const std::string& includer,
                        const std::vector<std::string>& folders) {
  std::vector<std::string> candidates;
  if (lookup.is_quoted || lookup.name.starts_with('/')) candidates.push_back(path_in(folder_of(includer), lookup.name));
  for (const std::string& folder : folders) candidates.push_back(path_in(folder, lookup.name));
  const auto path = std::ranges::find_if(candidates, is_regular_file);
  return path == candidates.end() ? "" : *path;
}

/// A header that is not UTF-8 after its mark is left alone, so that NVRTC's error names it.
bool has_byte_order_mark(const std::string& text) {
  return text.starts_with(kByteOrderMark) && encoding_problem(text).empty();
}

}  // namespace

bool is_regular_file(const std::string& path) {
  const std::optional<FileStamp> stamp = stamp_of(path);
  return stamp && S_ISREG(stamp->mode);
}

std::string with_neighbours_by_path(std::string text, const std::string& path,
                                    const std::map<std::string, std::string>& in_memory,
                                    const std::function<bool(const std::string&)>& is_copied) {
  for (const slice::HeaderLookup& lookup : includes_in(text)) {
    const std::string neighbour = path_in(folder_of(path), lookup.name);
    const bool may_be_neighbour = lookup.is_quoted && neighbour != lookup.name && !in_memory.contains(lookup.name);
    if (!may_be_neighbour || !is_copied(neighbour)) continue;
    const std::string quoted = concat('"', lookup.name, '"');
    for (size_t at = text.find(quoted); at != std::string::npos; at = text.find(quoted, at + 1)) {
      const std::string_view head = trim(std::string_view(text).substr(0, at));
      if (head.ends_with("include") || head.ends_with("include(")) text.replace(at + 1, lookup.name.size(), neighbour);
    }
  }
  return text;
}

std::vector<std::string> user_folders(const TranslationUnit& input, const toolkit::Installation& installation) {
  std::vector<std::string> folders = input.requested.include_dirs;
  std::erase_if(folders, [&](const std::string& folder) { return installation.is_include_dir(folder); });
  return folders;
}

UserHeaders find_user_headers(const TranslationUnit& input, const toolkit::Installation& installation,
                              const std::vector<std::string>& more_names) {
  std::deque<PendingFile> pending{{input.name(), includes_in(input.source)}};
  for (const auto* names : {&input.options.pre_includes, &more_names}) {
    for (const std::string& name : *names) pending[0].lookups.push_back({.name = name, .is_quoted = true});
  }
  // NVRTC also seeks a pre-included header in the working folder.
  for (const std::string& name : input.options.pre_includes)
    pending.push_back({{}, {{.name = name, .is_quoted = true}}});
  for (const auto& [name, text] : input.headers) pending.push_back({name, includes_in(text)});

  const std::vector<std::string> folders = user_folders(input, installation);
  UserHeaders found;
  std::map<FileIdentity, std::string> first_paths;  // A file that is reached by several paths goes by the first.
  for (; !pending.empty(); pending.pop_front()) {
    for (const slice::HeaderLookup& lookup : pending.front().lookups) {
      if (input.headers.contains(lookup.name)) continue;
      const std::string path = find_header(lookup, pending.front().path, folders);
      if (path.empty()) continue;
      const auto [first, is_new] = first_paths.try_emplace(stamp_of(path).value_or(FileStamp()).identity(), path);
      found.paths.insert(path);
      found.spellings[lookup.name].insert(first->second);
      found.spellings[path].insert(first->second);
      if (!is_new) continue;
      try {
        const std::string& text = found.texts.emplace(path, read_source(path)).first->second;
        pending.push_back({path, includes_in(text)});
      } catch (const Error&) {
        continue;  // NVRTC reports the unreadable file, if it is really included.
      }
    }
  }
  return found;
}

std::vector<std::string> indirect_names(const TranslationUnit& input, const UserHeaders& headers) {
  slice::SourceScanner scanner = scanner_for(input);
  scanner.add(input.source, false);
  for (const auto* group : {&input.headers, &headers.texts}) {
    for (const auto& header : *group) scanner.add(header.second, false);
  }
  const auto has_computed_include = [](const std::vector<slice::HeaderLookup>& lookups) {
    return std::ranges::count(lookups, "", &slice::HeaderLookup::name) != 0;
  };
  std::vector<std::string> names;
  if (std::ranges::any_of(scanner.lookups(), has_computed_include)) names = scanner.defined_header_names();
  names.insert(names.end(), input.requested.pre_includes.begin(), input.requested.pre_includes.end());
  return names;
}

UserHeaders find_user_headers_through_macros(const TranslationUnit& input, const toolkit::Installation& installation) {
  // A header that an indirect name leads to may define more such names, so the search repeats until none is new.
  for (std::vector<std::string> names = input.requested.pre_includes;;) {
    UserHeaders found = find_user_headers(input, installation, names);
    const size_t known = std::exchange(names, indirect_names(input, found)).size();
    if (names.size() <= known) return found;
  }
}

bool has_byte_order_marks(const UserHeaders& headers) {
  return std::ranges::any_of(headers.texts, [](const auto& header) { return has_byte_order_mark(header.second); });
}

void strip_byte_order_marks(TranslationUnit& input, const UserHeaders& headers) {
  const auto is_copied = [&headers](const std::string& path) {
    return headers.texts.contains(path) && has_byte_order_mark(headers.texts.at(path));
  };
  for (const auto& [path, text] : headers.texts) {
    if (!has_byte_order_mark(text)) continue;
    input.headers[path] = with_neighbours_by_path(text.substr(kByteOrderMark.size()), path, input.headers, is_copied);
    input.copied_headers.insert(path);
  }
  // NVRTC finds an in-memory header by its exact name, wherever the #include stands. So a spelling can be forwarded to
  // a copy only if it means the same file everywhere.
  for (const auto& [spelling, paths] : headers.spellings) {
    if (paths.size() == 1 && input.copied_headers.contains(*paths.begin()))
      input.add_own_header(spelling, concat("#include \"", *paths.begin(), "\"\n"));
  }
}

}  // namespace whittle::headers

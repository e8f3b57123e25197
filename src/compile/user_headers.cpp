#include "compile/user_headers.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <deque>
#include <filesystem>

#include "compile/source_text.hpp"
#include "slice/lexer.hpp"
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
std::string with_neighbours_by_path(std::string text, const std::string& path,
                                    const std::map<std::string, std::string>& in_memory) {
  for (const slice::HeaderLookup& lookup : includes_in(text)) {
    const std::string neighbour = path_in(folder_of(path), lookup.name);
    if (!lookup.is_quoted || neighbour == lookup.name || in_memory.contains(lookup.name) || !is_file(neighbour))
      continue;
    const std::string quoted = concat('"', lookup.name, '"');
    for (size_t at = text.find(quoted); at != std::string::npos; at = text.find(quoted, at + 1)) {
      const std::string_view head = trim(std::string_view(text).substr(0, at));
      if (head.ends_with("include") || head.ends_with("include(")) text.replace(at + 1, lookup.name.size(), neighbour);
    }
  }
  return text;
}

std::vector<std::string> user_folders(const Job& job, const toolkit::Installation& installation) {
  std::vector<std::string> folders = job.effective.include_dirs;
  std::erase_if(folders, [&](const std::string& folder) { return installation.is_include_dir(folder); });
  return folders;
}

/// What `#include MACRO` may lead to: the value of each definition in `text` that looks like a header's name.
void add_defined_names(std::string_view text, std::vector<std::string>& names) {
  slice::Lexer lexer(text);
  for (slice::Lexeme first = lexer.next(); !first.at_end(); first = lexer.next()) {
    const std::vector<slice::Lexeme> words = lexer.rest_of_line();
    if (!first.starts_directive() || words.size() < 3 || words[0].text != "define") continue;
    const size_t begin = lexer.offset_of(words[2]);
    const std::string_view value = text.substr(begin, lexer.offset_of(words.back()) + words.back().text.size() - begin);
    if (value.size() > 2 && (value.starts_with('"') || value.starts_with('<')))
      names.emplace_back(value.substr(1, value.size() - 2));
  }
}

/// The names by which a header can be reached without standing in an #include.
std::vector<std::string> indirect_names(const Job& job, const UserHeaders& headers) {
  std::vector<std::string> texts{job.source};
  for (const auto* group : {&job.headers, &headers.texts}) {
    for (const auto& header : *group) texts.push_back(header.second);
  }
  slice::SourceScanner scanner;
  for (const std::string& text : texts) scanner.add(text, false);
  const auto has_computed = [](const std::vector<slice::HeaderLookup>& lookups) {
    return std::ranges::count(lookups, "", &slice::HeaderLookup::name) != 0;
  };
  std::vector<std::string> names = job.effective.pre_includes;
  if (std::ranges::none_of(scanner.lookups(), has_computed)) return names;
  for (const std::string& macro : job.effective.macros)
    texts.push_back(concat("#define ", before(macro.substr(2), "="), " ", after(macro, "=")));
  for (const std::string& text : texts) add_defined_names(text, names);
  return names;
}

}  // namespace

UserHeaders find_user_headers(const Job& job, const toolkit::Installation& installation) {
  const std::vector<std::string> folders = user_folders(job, installation);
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

Request pack(Request request, const toolkit::Installation& installation) {
  Job job(request, request.source.empty() ? read_source(request.file) : request.source, installation);
  const toolkit::Options options = job.options;
  UserHeaders found;
  // As pre-includes, the search follows the indirect names too, and what it then finds may define more of them.
  for (size_t known = ~size_t{0}; known != job.options.pre_includes.size();) {
    known = job.options.pre_includes.size();
    found = find_user_headers(job, installation);
    job.options.pre_includes = indirect_names(job, found);
  }
  request.source = with_neighbours_by_path(job.source, job.name(), job.headers);
  request.file = job.name();
  request.headers = job.headers;
  for (const auto& [path, text] : found.texts)
    request.headers[path] = with_neighbours_by_path(std::string(without_byte_order_mark(text)), path, job.headers);
  for (const auto& [spelling, paths] : found.spellings) {
    std::vector<std::string> folders = user_folders(job, installation);
    if (std::ranges::count(job.options.pre_includes, spelling) != 0)
      folders.insert(folders.begin(), job.place.folders[0]);
    const auto folder =
        std::ranges::find_if(folders, [&name = spelling](const auto& f) { return is_file(path_in(f, name)); });
    if (folder == folders.end()) continue;
    const std::optional<FileStamp> wanted = stamp_of(path_in(*folder, spelling));
    const auto path = std::ranges::find_if(paths, [&wanted](const std::string& p) { return stamp_of(p) == wanted; });
    if (path == paths.end() || *path == spelling) continue;
    if (!request.headers.emplace(spelling, concat("#include \"", *path, "\"\n")).second)
      throw Error(ErrorKind::usage,
                  concat("two headers go by the name '", spelling, "'; name the source by its full path"));
  }

  request.arch = job.target.name();
  request.options = options.others;
  request.options.insert(request.options.end(), options.macros.begin(), options.macros.end());
  for (const std::string& header : options.pre_includes) request.options.push_back("--pre-include=" + header);
  if (job.header_mode == HeaderMode::exact) request.header_mode = HeaderMode::stock;
  request.include_dirs.clear();
  request.defines.clear();
  request.exact_header.clear();
  return request;
}

bool replace_marked_headers(Job& job, const UserHeaders& headers) {
  for (const auto& [path, text] : headers.texts) {
    if (!text.starts_with(kByteOrderMark) || !encoding_problem(text).empty()) continue;
    job.headers[path] = with_neighbours_by_path(text.substr(kByteOrderMark.size()), path, job.headers);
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

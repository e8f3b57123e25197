#include "remote/file_collector.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "headers/dependency_finder.hpp"
#include "headers/user_headers.hpp"
#include "remote/request_json.hpp"
#include "support/text.hpp"

namespace whittle::remote {
namespace {

std::vector<FileListing::IncludeDir> include_dirs_of(const headers::TranslationUnit& input,
                                                     const toolkit::Installation& installation) {
  // The job has put the toolkit's folders last, and the server's job does the same with its own.
  const std::vector<std::string>& all = input.options.include_dirs;
  const std::vector<std::string>& of_toolkit = installation.include_dirs;
  std::vector<FileListing::IncludeDir> folders;
  for (size_t i = 0; i + of_toolkit.size() < all.size(); ++i) {
    const auto same = std::ranges::find(of_toolkit, stamp_of(all[i]), stamp_of);
    folders.push_back(same == of_toolkit.end() ? FileListing::IncludeDir{all[i]}
                                               : FileListing::IncludeDir{{}, same - of_toolkit.begin()});
  }
  return folders;
}

}  // namespace

FileCollector::FileCollector(const headers::TranslationUnit& input, const toolkit::Installation& installation)
    : input_(input), searched_folders_(input.paths.folders.begin(), input.paths.folders.end()) {
  for (const char* start : {".", "/"}) {
    if (const std::optional<FileStamp> stamp = stamp_of(start)) first_paths_.emplace(stamp->identity(), start);
  }
  listing_.include_dirs = include_dirs_of(input, installation);
  for (const std::string& path : headers::find_user_headers_through_macros(input, installation).paths)
    describe(path, true);
  if (!input.code_holds_paths()) return;
  // Line information has each file's absolute path, and in a cubin also its size and time.
  listing_.working_folder = std::filesystem::current_path();
  if (headers::is_regular_file(input.name())) describe(input.name(), true);
}

/// Lists each step of the path that is not listed yet. Returns whether there was one.
bool FileCollector::describe(const std::string& path, bool may_read) {
  const size_t known = listing_.entries.size();
  std::string folder = path.starts_with('/') ? "/" : ".";
  std::string walked = path.starts_with('/') ? "/" : "";
  for (const std::string_view name : split(path, '/')) {
    if (name.empty() || name == ".") continue;
    walked = path_in(walked, name);
    const std::optional<FileStamp> stamp = stamp_of(walked);
    if (!stamp) break;
    if (listed_names_.emplace(folder, name).second) add_entry(walked, *stamp, may_read);
    folder = first_paths_.try_emplace(stamp->identity(), walked).first->second;
  }
  if (may_read) searched_folders_.insert(folder_of(path));
  return listing_.entries.size() != known;
}

void FileCollector::add_entry(const std::string& path, const FileStamp& stamp, bool may_read) {
  using State = cache::Dependency::State;
  FileListing::Entry& entry = listing_.entries.emplace_back(path);
  if (const auto first = first_paths_.find(stamp.identity()); first != first_paths_.end()) {
    entry.same_as = first->second;
  } else if (!stamp.is_folder()) {
    const bool is_fit = may_read && S_ISREG(stamp.mode) && stamp.size <= kMostBodyBytes;
    const std::optional<File> file = is_fit ? File::try_open(path, O_RDONLY) : std::nullopt;
    entry.text = file ? file->read(kMostBodyBytes) : concat("#error ", kWithheldMark, "\n");
    if (file) contents_[stamp.identity()] = digest_of(*entry.text);
    if (input_.requested.line_info || input_.requested.debug) entry.modified = stamp.modified / 1'000'000'000;
  }
  const auto content = contents_.find(stamp.identity());
  const bool was_read = content != contents_.end();
  dependencies_.files.push_back(
      {.path = path,
       .state = stamp.is_folder() ? State::folder : (was_read ? State::content : State::present),
       .content = was_read ? content->second : Digest(),
       .stamp = stamp});
}

/// The server chooses these paths, and must not be able to fetch whatever it likes.
bool FileCollector::is_header_of_the_project(const std::string& path) const {
  constexpr std::array<std::string_view, 12> kEndings{".h",  ".hh",  ".hpp", ".hxx", ".h++", ".cuh",
                                                      ".cu", ".inc", ".inl", ".ipp", ".tpp", ".def"};
  const auto holds_it = [whole = path_in(listing_.working_folder, path), this](const std::string& folder) {
    const std::string prefix = path_in(path_in(listing_.working_folder, folder), "");
    if (!whole.starts_with(prefix)) return false;
    const std::string rest = whole.substr(prefix.size());
    return !rest.starts_with('/') && !contains("/" + rest, "/../");
  };
  return std::ranges::any_of(kEndings, [&path](std::string_view ending) { return path.ends_with(ending); }) &&
         std::ranges::any_of(searched_folders_, holds_it);
}

bool FileCollector::add_sought(const std::vector<std::string>& paths) {
  bool has_grown = false;
  for (const std::string& path : paths) {
    if (stamp_of(path)) has_grown |= describe(path, is_header_of_the_project(path));
  }
  return has_grown;
}

std::optional<cache::Dependencies> FileCollector::dependencies(const std::vector<std::string>& sought) const {
  slice::SourceScanner scanner = headers::scanner_for(input_);
  scanner.add(input_.source, false);
  for (const auto& header : input_.headers) scanner.add(header.second, false);
  for (const FileListing::Entry& entry : listing_.entries) scanner.add(entry.text.value_or(""), false);
  if (headers::reads_the_clock(scanner)) return std::nullopt;
  // The stamps were taken before the files were read, so only the contents may vouch for them.
  cache::Dependencies all = dependencies_.without_stamps();
  for (const std::string& path : sought) all.files.push_back({.path = path, .content = {}, .stamp = {}});
  all.required_paths = input_.paths.digest();
  return all;
}

}  // namespace whittle::remote

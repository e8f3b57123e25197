#include "headers/dependency_finder.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <deque>
#include <set>
#include <unordered_map>

#include "support/log.hpp"
#include "support/text.hpp"

namespace whittle::headers {
namespace {

using cache::Dependency;
using slice::HeaderLookup;

/// scanner_for adds the options as the first text.
constexpr size_t kNumberOfOptions = 0;

/// Each hit looks at every path, so a compile that depends on more than this is not cached.
constexpr size_t kMostPaths = 100'000;

/// This says why the state of the files cannot be known.
struct UntrackableFiles : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A path that is relative to one of SourcePaths::folders, or to none.
struct RelativePath {
  uint32_t folder = Dependency::kNoFolder;
  std::string path;

  auto operator<=>(const RelativePath&) const = default;
};

struct ReadFile {
  FileStamp stamp;
  Digest content;
  size_t number = 0;  ///< The scanner knows the file by this number.
  std::vector<std::string> paths;
};

/// A scanned file whose #include lines are still to be followed.
struct Includer {
  RelativePath location;
  size_t number;  ///< The scanner knows the file by this number.
};

/// Tries every place where each #include could look, whatever the #if around it.
class DependencyFinder {
 public:
  DependencyFinder(const TranslationUnit& input, const cache::FileClock& clock, slice::SourceScanner& scanner)
      : input_(input), clock_(clock), scanner_(scanner) {}

  cache::Dependencies run(const std::vector<std::string>& files) && {
    const RelativePath source{0, std::string(name_of(input_.name()))};
    pending_.push_back({source, kNumberOfOptions});
    pending_.push_back({source, scanner_.add(input_.source, false)});
    for (const std::string& file : std::set(files.begin(), files.end())) {
      const bool is_only_in_memory = input_.headers.contains(file) && !input_.copied_headers.contains(file);
      // NVRTC has this header inside itself, unless the user has one too.
      if (!is_only_in_memory && file == "cuda_tile.h" && !stamp_of(file)) continue;
      if (!is_only_in_memory) {
        read(file);
        continue;
      }
      const size_t number = scanner_.add(input_.headers.at(file), true);
      const bool only_forwards = input_.own_headers.contains(file) && !file.starts_with(kOwnHeaderFolder);
      if (!only_forwards) pending_.push_back({{.path = file}, number});
    }
    lookups_ = scanner_.lookups();
    if (scanner_.hazards().has_trigraph && input_.requested.has_trigraphs())
      throw UntrackableFiles("a trigraph may hide a directive");
    for (const std::string& header : input_.requested.pre_includes) {
      resolve({.name = header, .is_quoted = true}, source);
      visit({.path = header}, false);
    }
    follow_pending();
    account_for_every_file();
    sort_by_place();
    return std::move(dependencies_);
  }

 private:
  /// NVRTC's list is the truth. If no search that the scan knows of leads to a file on it, then nothing tells where
  /// else NVRTC has looked.
  void account_for_every_file() {
    for (const auto& [identity, file] : read_) {
      for (const std::string& path : file.paths) {
        if (reached_paths_.contains(path)) continue;
        const bool needs_no_search =
            input_.copied_headers.contains(path) || (path.starts_with('/') && !computed_from_.empty());
        if (!needs_no_search) throw UntrackableFiles("no #include that Whittle can read leads to '" + path + "'");
        dependencies_.required_paths = input_.paths.digest();
        visit({.path = path}, false);
        follow_pending();
      }
    }
  }

  /// The files of one folder are quicker to check together, and so are two names of one path.
  void sort_by_place() {
    std::multimap<std::pair<std::string, std::string>, Dependency> by_place;
    for (Dependency& file : dependencies_.files) {
      const std::string path = file.full_path(input_.paths);
      by_place.emplace(std::pair(folder_of(path), name_of(path)), std::move(file));
    }
    dependencies_.files.clear();
    for (auto& [place, file] : by_place) dependencies_.files.push_back(std::move(file));
  }

  void read(const std::string& path) {
    const File file(path, O_RDONLY | O_NONBLOCK);
    if (!S_ISREG(file.stamp().mode)) throw UntrackableFiles("'" + path + "' is not a regular file");
    const std::string text = file.read();
    const FileStamp stamp = file.stamp();
    require_settled(path, stamp);
    const auto [entry, is_new] = read_.try_emplace(stamp.identity());
    if (is_new) entry->second = {stamp, digest_of(text), scanner_.add(text, true), {}};
    entry->second.paths.push_back(path);
    read_paths_.insert(path);
  }

  void require_settled(const std::string& path, const FileStamp& stamp) const {
    if (!clock_.is_settled(stamp)) throw UntrackableFiles("'" + path + "' changed during the compile");
  }

  void follow_pending() {
    for (; !pending_.empty(); pending_.pop_front()) {
      const auto [includer, number] = pending_.front();
      for (const HeaderLookup& lookup : lookups_[number]) {
        if (!lookup.name.empty()) {
          resolve(lookup, includer);
        } else if (lookup.is_probe) {
          throw UntrackableFiles("a macro supplies the operand of a __has_include in '" + includer.path + "'");
        } else if (computed_from_.insert({includer.folder, folder_of(includer.path)}).second) {
          resolve_computed(includer);
        }
      }
    }
  }

  /// Adds the names by which a search in this folder leads to a file that was read.
  void add_names_in(const std::string& folder, std::set<std::string>& names) const {
    const std::string prefix = path_in(folder, "");
    for (auto path = read_paths_.lower_bound(prefix); path != read_paths_.end() && path->starts_with(prefix); ++path) {
      if (!path->substr(prefix.size()).starts_with('/')) names.insert(path->substr(prefix.size()));
    }
  }

  /// NVRTC does not list a name by which it found a file that `#pragma once` then skipped. Only a macro can tell it.
  void add_defined_names_in(const std::string& folder, std::set<std::string>& names) {
    for (const std::string& name : defined_names_) {
      const std::optional<FileStamp> stamp = stamp_at(path_in(folder, name));
      if (stamp && read_.contains(stamp->identity())) names.insert(name);
    }
  }

  /// `#include MACRO` led to one of the files that were read, so try every name that any of them could go by.
  void resolve_computed(const RelativePath& includer) {
    const bool is_first = computed_from_.size() == 1;
    if (is_first) {
      defined_names_ = scanner_.defined_header_names();
      for (const auto* folders : {&input_.paths.folders, &input_.system_dirs}) {
        for (const std::string& folder : *folders) {
          add_names_in(folder, names_in_folders_);
          add_defined_names_in(folder, names_in_folders_);
        }
      }
    }
    std::set<std::string> names = names_in_folders_;
    add_names_in(folder_of(full_path(includer)), names);
    add_defined_names_in(folder_of(full_path(includer)), names);
    for (const std::string& name : names) resolve({.name = name, .is_quoted = true, .is_next = true}, includer);
  }

  void resolve(const HeaderLookup& lookup, const RelativePath& includer) {
    if (lookup.name.starts_with(kOwnHeaderFolder) && input_.own_headers.contains(lookup.name)) return;
    if (lookup.name.starts_with('/')) {
      visit({.path = lookup.name}, lookup.is_probe);
      return;
    }
    if (lookup.is_quoted) visit({includer.folder, path_in(folder_of(includer.path), lookup.name)}, lookup.is_probe);
    const bool stops_at_first = has_known_order_ && !lookup.is_probe && !lookup.is_next;
    if (!searched_.emplace(lookup.name, lookup.is_probe, stops_at_first).second) return;
    for (uint32_t folder = 1; folder < input_.paths.folders.size(); ++folder) {
      visit({folder, lookup.name}, lookup.is_probe);
      // The list has the path as NVRTC found it, which shows that the search got this far and could read the file.
      if (stops_at_first && read_paths_.contains(full_path({folder, lookup.name}))) return;
    }
    for (const std::string& folder : input_.system_dirs) visit({.path = path_in(folder, lookup.name)}, lookup.is_probe);
  }

  std::string full_path(const RelativePath& location) const {
    return location.folder == Dependency::kNoFolder ? location.path
                                                    : path_in(input_.paths.folders[location.folder], location.path);
  }

  const std::optional<FileStamp>& stamp_at(const std::string& path) {
    const auto [entry, is_new] = stamps_.try_emplace(path);
    if (is_new) entry->second = stamp_of(path);
    if (stamps_.size() > kMostPaths) throw UntrackableFiles(concat("it depends on over ", kMostPaths, " paths"));
    return entry->second;
  }

  void visit(const RelativePath& location, bool is_probe) {
    // One missing folder stands for all the headers below it.
    for (size_t slash = location.path.find('/', 1); slash != std::string::npos;
         slash = location.path.find('/', slash + 1)) {
      const RelativePath parent{location.folder, location.path.substr(0, slash)};
      if (stamp_at(full_path(parent))) continue;
      record(parent, Dependency::State::absent);
      return;
    }
    const std::string path = full_path(location);
    const std::optional<FileStamp> stamp = stamp_at(path);
    if (!stamp || stamp->is_folder()) {
      record(location, stamp ? Dependency::State::folder : Dependency::State::absent);
      return;
    }
    require_settled(path, *stamp);
    const auto file = read_.find(stamp->identity());
    if (file == read_.end()) {
      if (is_probe) record(location, Dependency::State::present);
    } else if (record(location, Dependency::State::content)) {
      require_settled_link(path);
      dependencies_.files.back().content = file->second.content;
      dependencies_.files.back().stamp = file->second.stamp;
      reached_paths_.insert(path);
      // Headers that include each other by "../" have endless spellings, of which NVRTC tried at most one per read.
      const bool was_spelled = std::ranges::find(file->second.paths, path) != file->second.paths.end();
      const bool is_new_in_folder = followed_.emplace(location.folder, file->second.number).second;
      if (is_new_in_folder || was_spelled) pending_.push_back({location, file->second.number});
    }
  }

  /// If a link was turned to point at an old file, only the link's own stamp shows the change.
  void require_settled_link(const std::string& path) const {
    struct stat link{};
    if (::lstat(path.c_str(), &link) != 0 || !S_ISLNK(link.st_mode)) return;
    require_settled(path, {.changed = link.st_ctim.tv_sec * 1'000'000'000 + link.st_ctim.tv_nsec});
  }

  bool record(const RelativePath& location, Dependency::State state) {
    if (!recorded_.insert(location).second) return false;
    dependencies_.files.push_back(
        {.folder = location.folder, .path = location.path, .state = state, .content = {}, .stamp = {}});
    return true;
  }

  const TranslationUnit& input_;
  const cache::FileClock& clock_;
  slice::SourceScanner& scanner_;
  /// nvcc's dialect and `-I-` can each change the order in which the include folders are searched.
  const bool has_known_order_ = input_.options.include_dirs == input_.requested.include_dirs &&
                                std::ranges::count(input_.options.include_dirs, "-") == 0;
  std::map<FileIdentity, ReadFile> read_;
  std::set<std::string> read_paths_;
  std::set<std::string> reached_paths_;
  std::vector<std::vector<HeaderLookup>> lookups_;
  std::vector<std::string> defined_names_;
  std::set<std::string> names_in_folders_;
  std::deque<Includer> pending_;
  std::unordered_map<std::string, std::optional<FileStamp>> stamps_;
  std::set<std::tuple<std::string, bool, bool>> searched_;
  std::set<std::pair<uint32_t, size_t>> followed_;
  std::set<RelativePath> computed_from_;
  std::set<RelativePath> recorded_;
  cache::Dependencies dependencies_;
};

}  // namespace

std::optional<cache::Dependencies> find_dependencies(const TranslationUnit& input,
                                                     const std::vector<std::string>& files,
                                                     const cache::FileClock& clock, slice::SourceScanner& scanner) {
  try {
    cache::Dependencies dependencies = DependencyFinder(input, clock, scanner).run(files);
    if (reads_the_clock(scanner)) return std::nullopt;
    return dependencies;
  } catch (const std::runtime_error& error) {  // This is UntrackableFiles, or a file can no longer be read.
    log_info(concat("the result is not cached: ", error.what()));
    return std::nullopt;
  }
}

bool reads_the_clock(const slice::SourceScanner& scanner) {
  return scanner.spells("__DATE__") || scanner.spells("__TIME__") || scanner.spells("__TIMESTAMP__");
}

slice::SourceScanner scanner_for(const TranslationUnit& input) {
  std::string text = join(input.name_expressions(), "\n") + "\n";
  for (const std::string& macro : input.requested.macros) text += as_define_line(macro);
  slice::SourceScanner scanner;
  scanner.add(text, false);
  return scanner;
}

}  // namespace whittle::headers

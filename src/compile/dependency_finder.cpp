#include "compile/dependency_finder.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <deque>
#include <set>
#include <unordered_map>

#include "compile/leniency.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace whittle::compile {
namespace {

using cache::Dependency;
using slice::HeaderLookup;

/// Why no dependencies can be given.
struct Unknowable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A path, relative to one of the job's folders.
struct Spot {
  uint32_t folder = Dependency::kNoFolder;
  std::string path;

  auto operator<=>(const Spot&) const = default;
};

struct ReadFile {
  FileStamp stamp;
  Digest content;
  size_t number = 0;  ///< In the scanner.
  std::vector<std::string> paths;
  bool is_reached = false;
};

/// Tries every place where each #include could look, whatever the order of the search or the #if around it.
class Finder {
 public:
  Finder(const Job& job, const cache::FileClock& clock) : job_(job), clock_(clock) {}

  cache::Dependencies run(const std::vector<std::string>& files, slice::SourceScanner& scanner) && {
    const Spot source{0, std::string(name_of(job_.name()))};
    pending_.emplace_back(source, 0);  // The options.
    pending_.emplace_back(source, scanner.add(job_.source, false));
    for (const std::string& file : std::set(files.begin(), files.end())) {
      if (const auto header = job_.headers.find(file);
          header != job_.headers.end() && !job_.copied_headers.contains(file)) {
        const size_t number = scanner.add(header->second, true);
        if (!job_.own_headers.contains(file) || file.starts_with(kStandInFolder))
          pending_.emplace_back(Spot{.path = file}, number);
      } else {
        read(file, scanner);
      }
    }
    lookups_ = scanner.lookups();
    for (const std::string& header : job_.effective.pre_includes) {
      resolve({.name = header, .is_quoted = true}, source);
      visit({.path = header}, false);
    }
    follow_pending();
    for (auto& [identity, file] : read_) {
      if (file.is_reached) continue;
      // No lookup explains it, so nothing says where it would be after a move.
      dependencies_.place = job_.place.digest();
      for (const std::string& path : file.paths) visit({.path = path}, false);
      follow_pending();
    }
    return std::move(dependencies_);
  }

 private:
  void read(const std::string& path, slice::SourceScanner& scanner) {
    const File file(path, O_RDONLY | O_NONBLOCK);
    if (!S_ISREG(file.stamp().mode)) throw Unknowable("'" + path + "' is not a regular file");
    const std::string text = file.read();
    const FileStamp stamp = file.stamp();
    require_settled(path, stamp);
    const auto [entry, is_new] = read_.try_emplace({stamp.device, stamp.inode});
    if (is_new) entry->second = {stamp, digest_of(text), scanner.add(text, true), {}, false};
    entry->second.paths.push_back(path);
  }

  void require_settled(const std::string& path, const FileStamp& stamp) const {
    if (!clock_.is_settled(stamp)) throw Unknowable("'" + path + "' changed during the compile");
  }

  void follow_pending() {
    for (; !pending_.empty(); pending_.pop_front()) {
      const auto [includer, number] = pending_.front();
      for (const HeaderLookup& lookup : lookups_[number]) {
        if (!lookup.name.empty()) {
          resolve(lookup, includer);
        } else if (lookup.is_probe) {
          throw Unknowable("a macro supplies the operand of a __has_include in '" + includer.path + "'");
        } else if (computed_from_.insert({includer.folder, folder_of(includer.path)}).second) {
          resolve_computed(includer);
        }
      }
    }
  }

  /// `#include MACRO` led to one of the files that were read, so try every name that any of them could go by.
  void resolve_computed(const Spot& includer) {
    std::vector<std::string> folders = job_.place.folders;
    folders.push_back(folder_of(full_path(includer)));
    for (const auto& [identity, file] : read_) {
      for (const std::string& path : file.paths) {
        for (const std::string& folder : folders) {
          const std::string prefix = path_in(folder, "");
          if (path.starts_with(prefix) && !path.substr(prefix.size()).starts_with('/')) {
            resolve({.name = path.substr(prefix.size()), .is_quoted = true}, includer);
          }
        }
      }
    }
  }

  void resolve(const HeaderLookup& lookup, const Spot& includer) {
    if (lookup.name.starts_with(kStandInFolder) && job_.own_headers.contains(lookup.name)) return;
    if (lookup.name.starts_with('/')) {
      visit({.path = lookup.name}, lookup.is_probe);
      return;
    }
    if (lookup.is_quoted) visit({includer.folder, path_in(folder_of(includer.path), lookup.name)}, lookup.is_probe);
    if (!searched_.emplace(lookup.name, lookup.is_probe).second) return;
    for (uint32_t folder = 1; folder < job_.place.folders.size(); ++folder)
      visit({folder, lookup.name}, lookup.is_probe);
  }

  std::string full_path(const Spot& spot) const {
    return spot.folder == Dependency::kNoFolder ? spot.path : path_in(job_.place.folders[spot.folder], spot.path);
  }

  const std::optional<FileStamp>& stamp_at(const std::string& path) {
    const auto [entry, is_new] = stamps_.try_emplace(path);
    if (is_new) entry->second = stamp_of(path);
    return entry->second;
  }

  void visit(const Spot& spot, bool is_probe) {
    // One missing folder stands for all the headers below it.
    for (size_t slash = spot.path.find('/', 1); slash != std::string::npos; slash = spot.path.find('/', slash + 1)) {
      const Spot parent{spot.folder, spot.path.substr(0, slash)};
      if (stamp_at(full_path(parent))) continue;
      record(parent, Dependency::State::absent);
      return;
    }
    const std::string path = full_path(spot);
    const std::optional<FileStamp> stamp = stamp_at(path);
    if (!stamp || stamp->is_folder()) {
      record(spot, stamp ? Dependency::State::folder : Dependency::State::absent);
      return;
    }
    require_settled(path, *stamp);
    const auto file = read_.find({stamp->device, stamp->inode});
    if (file == read_.end()) {
      if (is_probe) record(spot, Dependency::State::present);
    } else if (record(spot, Dependency::State::content)) {
      require_settled_link(path);
      dependencies_.files.back().content = file->second.content;
      dependencies_.files.back().stamp = file->second.stamp;
      file->second.is_reached = true;
      // Headers that include each other by "../" have endless spellings, of which NVRTC tried at most one per read.
      const bool was_spelled = std::ranges::find(file->second.paths, path) != file->second.paths.end();
      if (followed_.emplace(spot.folder, file->second.number).second || was_spelled) {
        pending_.emplace_back(spot, file->second.number);
      }
    }
  }

  /// A link that was turned to an old file shows no change but its own.
  void require_settled_link(const std::string& path) const {
    struct stat link{};
    if (::lstat(path.c_str(), &link) != 0 || !S_ISLNK(link.st_mode)) return;
    require_settled(path, {.changed = link.st_ctim.tv_sec * 1'000'000'000 + link.st_ctim.tv_nsec});
  }

  bool record(const Spot& spot, Dependency::State state) {
    if (!recorded_.insert(spot).second) return false;
    dependencies_.files.push_back(
        {.folder = spot.folder, .path = spot.path, .state = state, .content = {}, .stamp = {}});
    return true;
  }

  const Job& job_;
  const cache::FileClock& clock_;
  std::map<std::pair<uint64_t, uint64_t>, ReadFile> read_;  ///< By device and inode.
  std::vector<std::vector<HeaderLookup>> lookups_;
  std::deque<std::pair<Spot, size_t>> pending_;
  std::unordered_map<std::string, std::optional<FileStamp>> stamps_;
  std::set<std::pair<std::string, bool>> searched_;
  std::set<std::pair<uint32_t, size_t>> followed_;
  std::set<Spot> computed_from_;
  std::set<Spot> recorded_;
  cache::Dependencies dependencies_;
};

}  // namespace

std::optional<cache::Dependencies> find_dependencies(const Job& job, const std::vector<std::string>& files,
                                                     const cache::FileClock& clock, slice::SourceScanner& scanner) {
  try {
    return Finder(job, clock).run(files, scanner);
  } catch (const std::runtime_error& error) {  // Unknowable, or a file that can no longer be read.
    log_info(concat("the result is not cached: ", error.what()));
    return std::nullopt;
  }
}

bool reads_the_clock(const slice::SourceScanner& scanner) {
  return scanner.spells("__DATE__") || scanner.spells("__TIME__") || scanner.spells("__TIMESTAMP__");
}

slice::SourceScanner scanner_for(const Job& job) {
  std::string text = join(job.name_expressions(), "\n") + "\n";
  for (const std::string& macro : job.effective.macros) {
    text += concat("#define ", before(macro.substr(2), "="), " ", after(macro, "="), "\n");
  }
  slice::SourceScanner scanner;
  scanner.add(text, false);
  return scanner;
}

}  // namespace whittle::compile

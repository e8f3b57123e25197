#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "support/digest.hpp"
#include "support/file.hpp"
#include "support/path_allow_list.hpp"
#include "support/sent_files.hpp"

namespace whittle::cache {

/// Where a request's files are. Dependencies are stored relative to these folders, so that a project may move.
struct SourcePaths {
  std::string source_name;
  std::vector<std::string> folders;                   ///< The source's own folder comes first, then the -I folders.
  std::shared_ptr<const PathAllowList> allow_list{};  ///< These two are set for an untrusted request.
  std::shared_ptr<const SentFiles> sent{};

  /// Hashes all the paths and the working folder, which for an untrusted request is the one that it has sent.
  Digest digest() const;
  /// Hashes only the include folders.
  Digest include_digest() const;
};

/// What a compile found at one path.
struct Dependency {
  /// `present` is a file that __has_include found but nothing read. `content` is a file that was read.
  enum class State : uint8_t { absent, folder, present, content };
  static constexpr uint32_t kNoFolder = ~uint32_t{0};

  uint32_t folder = kNoFolder;  ///< `path` is relative to this element of SourcePaths::folders.
  std::string path;
  State state = State::absent;
  Digest content;
  FileStamp stamp;  ///< While the file has this stamp, it need not be read.

  std::string full_path(const SourcePaths& paths) const;

  friend void fields(auto& archive, Dependency& d) { archive(d.folder, d.path, d.state, d.content, d.stamp); }
};

/// The stamp of a file that was touched but not changed.
struct NewStamp {
  size_t file;  ///< This is an index into Dependencies::files.
  FileStamp stamp;
};

/// The state of the files under which a result is right.
struct Dependencies {
  std::vector<Dependency> files;
  /// If the result spells paths, it serves only requests for which one of SourcePaths' two digests equals this.
  std::optional<Digest> required_paths;

  /// Returns nothing if the files are no longer in this state.
  std::optional<std::vector<NewStamp>> check(const SourcePaths& paths) const;
  void update_stamps(const std::vector<NewStamp>& new_stamps);
  /// Adds the paths at which nothing was found to those that the client of an untrusted request must check.
  void note_missing(const SourcePaths& paths) const;
  /// Returns a copy for another machine, where an equal stamp would prove nothing. It still tells which of the paths
  /// lead to one file.
  Dependencies without_stamps() const;
  /// Hashes what without_stamps keeps.
  Digest digest() const;

  friend void fields(auto& archive, Dependencies& d) { archive(d.files, d.required_paths); }
};

/// A moment by the clock that stamps files. That clock ticks only every few milliseconds, so a file that was stamped in
/// the current tick could change again and keep its stamp.
class FileClock {
 public:
  FileClock();
  /// Sleeps until whatever was written before this object was made counts as settled.
  void let_earlier_writes_settle();
  /// A file is settled if it was last changed before this moment, so that any later change gives it a new stamp.
  bool is_settled(const FileStamp& stamp) const;

 private:
  int64_t made_;
  int64_t tick_;
};

}  // namespace whittle::cache

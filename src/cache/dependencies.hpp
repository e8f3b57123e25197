#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "support/digest.hpp"
#include "support/fence.hpp"
#include "support/file.hpp"

namespace whittle::cache {

/// Where a request's files are. Dependencies are relative to its folders, so that they survive a move.
struct Place {
  std::string source_name;
  std::vector<std::string> folders;      ///< The source's own, then each include folder.
  std::shared_ptr<const Fence> fence{};  ///< Set for an untrusted request.

  /// Of all the paths and the working folder, which an untrusted request cannot see.
  Digest digest() const;
  /// Of the include folders alone.
  Digest include_digest() const;
};

/// What a compile found at one path.
struct Dependency {
  enum class State : uint8_t { absent, folder, present, content };
  static constexpr uint32_t kNoFolder = ~uint32_t{0};

  uint32_t folder = kNoFolder;  ///< In Place::folders.
  std::string path;
  State state = State::absent;
  Digest content;
  FileStamp stamp;  ///< While the file has this stamp, it need not be read.

  std::string path_at(const Place& place) const;

  friend void fields(auto& archive, Dependency& d) { archive(d.folder, d.path, d.state, d.content, d.stamp); }
};

/// The state of the files under which a result is right.
struct Dependencies {
  std::vector<Dependency> files;
  std::optional<Digest> place;  ///< One of Place's digests, where paths are part of the result.

  /// Empty if they no longer hold. Otherwise the new stamps of files that were touched but not changed.
  std::optional<std::vector<std::pair<size_t, FileStamp>>> check(const Place& at) const;
  Dependencies with_stamps(const std::vector<std::pair<size_t, FileStamp>>& stamps) const;
  /// For another machine, where an equal stamp would prove nothing.
  Dependencies without_stamps() const;
  /// Ignores the stamps.
  Digest digest() const;

  friend void fields(auto& archive, Dependencies& d) { archive(d.files, d.place); }
};

/// A moment by the clock that stamps files. That clock ticks every few milliseconds, so a file that was stamped in
/// the current tick could change again without a trace.
class FileClock {
 public:
  FileClock();
  /// Sleeps until whatever was written before this object was made counts as settled.
  void let_earlier_writes_settle();
  /// Whether the file was last changed before this moment, so that any later change gives it a new stamp.
  bool is_settled(const FileStamp& stamp) const;

 private:
  int64_t made_;
  int64_t tick_;
};

}  // namespace whittle::cache

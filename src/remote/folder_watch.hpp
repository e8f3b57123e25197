#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "support/file.hpp"

namespace whittle::remote {

/// Tells, in a few system calls, that nothing in some folders has changed. A kernel over CUB depends on so many paths
/// in the toolkit that looking at each of them would be most of a hit's time. Any thread may use it.
class FolderWatch {
 public:
  explicit FolderWatch(std::vector<std::string> folders);
  FolderWatch(const FolderWatch&) = delete;
  FolderWatch& operator=(const FolderWatch&) = delete;
  ~FolderWatch();

  /// Returns a number that stays the same only while the folders do. Returns nothing if they cannot be watched.
  std::optional<uint64_t> epoch();

 private:
  bool watch_everything() const;
  std::vector<std::optional<FileStamp>> stamps() const;

  const std::vector<std::string> folders_;
  const int events_;
  std::mutex mutex_;
  /// A folder's path may be a link, and its stamp changes when that link is pointed elsewhere.
  std::vector<std::optional<FileStamp>> stamps_ = stamps();
  bool is_watching_ = watch_everything();
  uint64_t epoch_ = 0;
  std::chrono::steady_clock::time_point start_of_epoch_;
};

}  // namespace whittle::remote

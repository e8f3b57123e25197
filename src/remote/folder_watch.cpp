#include "remote/folder_watch.hpp"

#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

namespace whittle::remote {
namespace {

/// The kernel does not report a change that another machine makes on a network file system.
constexpr std::chrono::seconds kLongestEpoch(5);

}  // namespace

FolderWatch::FolderWatch(std::vector<std::string> folders)
    : folders_(std::move(folders)), events_(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {}

FolderWatch::~FolderWatch() { ::close(events_); }

std::vector<std::optional<FileStamp>> FolderWatch::stamps() const {
  std::vector<std::optional<FileStamp>> stamps(folders_.size());
  std::ranges::transform(folders_, stamps.begin(), stamp_of);
  return stamps;
}

bool FolderWatch::watch_everything() const {
  namespace fs = std::filesystem;
  constexpr uint32_t kChanges = IN_MODIFY | IN_ATTRIB | IN_CREATE | IN_DELETE | IN_MOVE | IN_DELETE_SELF | IN_MOVE_SELF;
  const auto watch = [this](const fs::path& path) { return ::inotify_add_watch(events_, path.c_str(), kChanges) >= 0; };
  // A folder's watch covers its files, but not what a link in it leads to.
  const auto is_covered = [&watch](const fs::directory_entry& entry) {
    return (!entry.is_symlink() && !entry.is_directory()) || watch(entry.path());
  };
  try {
    return std::ranges::all_of(folders_, [&](const std::string& folder) {
      const fs::recursive_directory_iterator entries(folder, fs::directory_options::follow_directory_symlink);
      return watch(folder) && std::all_of(fs::begin(entries), fs::end(entries), is_covered);
    });
  } catch (const fs::filesystem_error&) {
    return false;
  }
}

std::optional<uint64_t> FolderWatch::epoch() {
  const std::lock_guard lock(mutex_);
  std::vector<std::optional<FileStamp>> now = stamps();
  bool has_changed = std::exchange(stamps_, now) != now;
  for (std::array<char, 4096> events{}; ::read(events_, events.data(), events.size()) > 0;) has_changed = true;
  if (has_changed) is_watching_ = watch_everything();
  const auto time = std::chrono::steady_clock::now();
  if (has_changed || time - start_of_epoch_ > kLongestEpoch) {
    ++epoch_;
    start_of_epoch_ = time;
  }
  return is_watching_ ? std::optional(epoch_) : std::nullopt;
}

}  // namespace whittle::remote

#include "cache/dependencies.hpp"

#include <fcntl.h>

#include <ctime>
#include <filesystem>
#include <span>
#include <thread>

namespace whittle::cache {
namespace {

constexpr int64_t kSecond = 1'000'000'000;

int64_t now(clockid_t clock) {
  timespec time{};
  ::clock_gettime(clock, &time);
  return time.tv_sec * kSecond + time.tv_nsec;
}

bool has_content(const std::string& path, const Digest& content) {
  try {
    return digest_of(File(path, O_RDONLY | O_NONBLOCK).read()) == content;
  } catch (const std::system_error&) {
    return false;
  }
}

/// Tells whether a path still holds nothing, a folder or a file, as it did for the compile.
bool is_of_same_kind(Dependency::State state, const std::optional<FileStamp>& stamp) {
  if (!stamp) return state == Dependency::State::absent;
  if (stamp->is_folder()) return state == Dependency::State::folder;
  return state == Dependency::State::present || state == Dependency::State::content;
}

}  // namespace

Digest SourcePaths::digest() const {
  std::error_code error;
  const std::string working_folder = allow_list ? "" : std::filesystem::current_path(error);
  return Hasher().add(source_name).add_all(folders).add(working_folder).finish();
}

Digest SourcePaths::include_digest() const {
  return Hasher().add("includes").add_all(std::span(folders).subspan(std::min<size_t>(folders.size(), 1))).finish();
}

std::string Dependency::full_path(const SourcePaths& paths) const {
  return folder < paths.folders.size() ? path_in(paths.folders[folder], path) : path;
}

std::optional<std::vector<NewStamp>> Dependencies::check(const SourcePaths& paths) const {
  const bool has_right_paths =
      !required_paths || *required_paths == paths.include_digest() || *required_paths == paths.digest();
  if (!has_right_paths) return std::nullopt;
  std::vector<NewStamp> new_stamps;
  StampReader reader;
  std::string path;
  std::optional<FileStamp> stamp;
  for (size_t i = 0; i < files.size(); ++i) {
    const Dependency& file = files[i];
    // Where one include folder lies inside another, a file is listed under both.
    if (std::string next = file.full_path(paths); next != path) {
      path = std::move(next);
      const bool is_visible = !paths.allow_list || paths.allow_list->admits(path);
      stamp = is_visible ? reader.stamp_of(path) : std::nullopt;
    }
    if (!is_of_same_kind(file.state, stamp)) return std::nullopt;
    const bool was_touched = stamp && file.state == Dependency::State::content && *stamp != file.stamp;
    if (!was_touched) continue;
    const FileClock clock;
    if (stamp->size != file.stamp.size || !has_content(path, file.content)) return std::nullopt;
    if (clock.is_settled(*stamp) && stamp_of(path) == stamp) new_stamps.push_back({i, *stamp});
  }
  return new_stamps;
}

void Dependencies::update_stamps(const std::vector<NewStamp>& new_stamps) {
  for (const NewStamp& touched : new_stamps) files[touched.file].stamp = touched.stamp;
}

Dependencies Dependencies::without_stamps() const {
  Dependencies plain = *this;
  for (Dependency& file : plain.files) file.stamp = {.size = file.stamp.size};
  return plain;
}

Digest Dependencies::digest() const {
  Hasher hasher;
  for (const Dependency& file : files) {
    hasher.add(file.folder).add(file.path).add(static_cast<uint64_t>(file.state)).add(file.content);
  }
  return hasher.add(required_paths.value_or(Digest())).finish();
}

FileClock::FileClock() : made_(now(CLOCK_REALTIME)), tick_(now(CLOCK_REALTIME_COARSE)) {}

void FileClock::let_earlier_writes_settle() {
  constexpr int kMostPauses = 100;  // The limit ends the wait if the clock is set back.
  for (int pauses = 0; (tick_ = now(CLOCK_REALTIME_COARSE)) <= made_ && pauses < kMostPauses; ++pauses) {
    std::this_thread::sleep_for(std::chrono::microseconds(250));
  }
}

bool FileClock::is_settled(const FileStamp& stamp) const {
  // A time without a fraction suggests a file system that rounds its times down, by up to two seconds.
  const int64_t rounding = stamp.changed % kSecond == 0 ? 2 * kSecond : 0;
  return stamp.changed + rounding < tick_;
}

}  // namespace whittle::cache

#include "cache/dependencies.hpp"

#include <fcntl.h>

#include <ctime>
#include <filesystem>
#include <map>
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

/// Returns, for each path, the first one that leads to the same file. `#pragma once` skips a file that was read by
/// another path, so a link and a copy give different code.
std::vector<size_t> first_paths_of(const std::vector<Dependency>& files, std::span<const NewStamp> new_stamps = {}) {
  std::map<FileIdentity, size_t> firsts;
  std::vector<size_t> result;
  for (size_t i = 0; i < files.size(); ++i) {
    const bool is_new = !new_stamps.empty() && new_stamps[0].file == i;
    const FileIdentity identity = (is_new ? new_stamps[0].stamp : files[i].stamp).identity();
    if (is_new) new_stamps = new_stamps.subspan(1);
    result.push_back(files[i].state == Dependency::State::content ? firsts.try_emplace(identity, i).first->second : i);
  }
  return result;
}

}  // namespace

Digest SourcePaths::digest() const {
  std::error_code error;
  const std::string working_folder =
      sent ? sent->listing().working_folder : std::filesystem::current_path(error).string();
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
  std::vector<NewStamp> touched;
  bool are_settled = true;
  StampReader reader;
  std::string path;
  std::optional<size_t> sent;
  std::optional<FileStamp> stamp;
  for (size_t i = 0; i < files.size(); ++i) {
    const Dependency& file = files[i];
    // Where one include folder lies inside another, a file is listed under both.
    if (std::string next = file.full_path(paths); next != path) {
      path = std::move(next);
      sent = paths.sent ? paths.sent->find(path) : std::nullopt;
      const bool is_visible = !paths.allow_list || paths.allow_list->admits(path);
      stamp = sent ? paths.sent->stamp_of(*sent) : (is_visible ? reader.stamp_of(path) : std::nullopt);
    }
    if (!is_of_same_kind(file.state, stamp)) return std::nullopt;
    if (!stamp || file.state != Dependency::State::content || (!sent && *stamp == file.stamp)) continue;
    touched.push_back({i, *stamp});
    if (sent) {
      if (paths.sent->nodes()[*sent].content != file.content) return std::nullopt;
      continue;
    }
    const FileClock clock;
    if (stamp->size != file.stamp.size || !has_content(path, file.content)) return std::nullopt;
    are_settled &= clock.is_settled(*stamp) && stamp_of(path) == stamp;
  }
  if (!touched.empty() && first_paths_of(files, touched) != first_paths_of(files)) return std::nullopt;
  // Old and new stamps are not mixed, since one file may have taken over another's inode. A sent file has none to keep.
  std::erase_if(touched, [&](const NewStamp& now) {
    return !are_settled || (paths.sent && paths.sent->find(files[now.file].full_path(paths)));
  });
  return touched;
}

void Dependencies::note_missing(const SourcePaths& paths) const {
  if (!paths.sent) return;
  for (const Dependency& file : files) {
    if (file.state != Dependency::State::absent) continue;
    if (const std::string path = file.full_path(paths); !paths.allow_list->admits(path)) paths.sent->note_missing(path);
  }
}

void Dependencies::update_stamps(const std::vector<NewStamp>& new_stamps) {
  for (const NewStamp& touched : new_stamps) files[touched.file].stamp = touched.stamp;
}

Dependencies Dependencies::without_stamps() const {
  Dependencies plain = *this;
  const std::vector<size_t> firsts = first_paths_of(files);
  for (size_t i = 0; i < files.size(); ++i) plain.files[i].stamp = {.inode = firsts[i], .size = files[i].stamp.size};
  return plain;
}

Digest Dependencies::digest() const {
  Hasher hasher;
  for (const Dependency& file : files) {
    hasher.add(file.folder).add(file.path).add(static_cast<uint64_t>(file.state)).add(file.content);
  }
  for (const size_t first : first_paths_of(files)) hasher.add(first);
  return hasher.add(required_paths.value_or(Digest())).finish();
}

FileClock::FileClock() : made_(now(CLOCK_REALTIME)), tick_(now(CLOCK_REALTIME_COARSE)) {}

void FileClock::let_earlier_writes_settle() {
  constexpr int kMostPauses = 100;  // The limit ends the wait if the clock is set back.
  for (int pauses = 0; (tick_ = now(CLOCK_REALTIME_COARSE)) <= made_ && pauses < kMostPauses; ++pauses) {
    std::this_thread::sleep_for(std::chrono::microseconds(250));
  }
  tick_ = std::min(tick_, made_ + 1);  // A forked child ends its wait at another time, and the two must agree.
}

bool FileClock::is_settled(const FileStamp& stamp) const {
  // A time without a fraction suggests a file system that rounds its times down, by up to two seconds.
  const int64_t rounding = stamp.changed % kSecond == 0 ? 2 * kSecond : 0;
  return stamp.changed + rounding < tick_;
}

}  // namespace whittle::cache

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

}  // namespace

Digest Place::digest() const {
  std::error_code error;
  const std::string working_folder = fence ? "" : std::filesystem::current_path(error);
  return Hasher().add(source_name).add_all(folders).add(working_folder).finish();
}

Digest Place::include_digest() const {
  return Hasher().add("includes").add_all(std::span(folders).subspan(std::min<size_t>(folders.size(), 1))).finish();
}

std::string Dependency::path_at(const Place& place) const {
  return folder < place.folders.size() ? path_in(place.folders[folder], path) : path;
}

std::optional<std::vector<std::pair<size_t, FileStamp>>> Dependencies::check(const Place& at) const {
  if (place && *place != at.include_digest() && *place != at.digest()) return std::nullopt;
  std::vector<std::pair<size_t, FileStamp>> new_stamps;
  for (size_t i = 0; i < files.size(); ++i) {
    using State = Dependency::State;
    const Dependency& file = files[i];
    const std::string path = file.path_at(at);
    const std::optional<FileStamp> stamp = !at.fence || at.fence->admits(path) ? stamp_of(path) : std::nullopt;
    if (stamp.has_value() != (file.state != State::absent)) return std::nullopt;
    if (!stamp) continue;
    if (stamp->is_folder() != (file.state == State::folder)) return std::nullopt;
    if (file.state != State::content || *stamp == file.stamp) continue;
    const FileClock clock;
    if (stamp->size != file.stamp.size || !has_content(path, file.content)) return std::nullopt;
    if (clock.is_settled(*stamp) && stamp_of(path) == stamp) new_stamps.emplace_back(i, *stamp);
  }
  return new_stamps;
}

Dependencies Dependencies::with_stamps(const std::vector<std::pair<size_t, FileStamp>>& stamps) const {
  Dependencies updated = *this;
  for (const auto& [index, stamp] : stamps) updated.files[index].stamp = stamp;
  return updated;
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
  return hasher.add(place.value_or(Digest())).finish();
}

FileClock::FileClock() : made_(now(CLOCK_REALTIME)), tick_(now(CLOCK_REALTIME_COARSE)) {}

void FileClock::let_earlier_writes_settle() {
  constexpr int kMostPauses = 100;  // In case the clock is set back.
  for (int pauses = 0; (tick_ = now(CLOCK_REALTIME_COARSE)) <= made_ && pauses < kMostPauses; ++pauses) {
    std::this_thread::sleep_for(std::chrono::microseconds(250));
  }
}

bool FileClock::is_settled(const FileStamp& stamp) const {
  // A whole second suggests a file system that rounds, by up to two.
  return stamp.changed + (stamp.changed % kSecond == 0 ? 2 * kSecond : 0) < tick_;
}

}  // namespace whittle::cache

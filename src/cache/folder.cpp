#include "cache/folder.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <filesystem>

#include "support/text.hpp"

namespace whittle::cache {

Folder::Folder(const std::string& path) : root_(path_in(path, concat("v", kFormatVersion))) {}

std::string Folder::entry_path(const Digest& key) const {
  const std::string name = key.hex();
  return concat(root_, "/", name.substr(0, 2), "/", name);
}

std::optional<Entry> Folder::read(const Digest& key, bool mark_used, Check check) const {
  const std::optional<File> file = File::try_open(entry_path(key), O_RDONLY | O_NONBLOCK);
  if (!file) return std::nullopt;
  try {
    std::optional<Entry> entry = Entry::parse(file->read(file->stamp().size), check);
    if (!entry || entry->key() != key) return std::nullopt;
    if (mark_used) Folder::mark_used(*file);
    return entry;
  } catch (const std::system_error&) {
    return std::nullopt;
  }
}

std::optional<StoredFile> Folder::inspect(const Digest& key) const {
  const std::optional<FileStamp> stamp = stamp_of(entry_path(key));
  if (!stamp) return std::nullopt;
  return StoredFile{key, size_on_disk(stamp->size), stamp->modified};
}

std::vector<StoredFile> Folder::list() const {
  std::vector<StoredFile> files;
  if (!stamp_of(root_)) return files;
  for (const auto& item : std::filesystem::recursive_directory_iterator(root_)) {
    const std::optional<Digest> key = Digest::from_hex(item.path().filename().native());
    if (const auto file = key ? inspect(*key) : std::nullopt) files.push_back(*file);
  }
  std::ranges::sort(files, {}, &StoredFile::used);
  return files;
}

void Folder::require_private() const { require_private_folder(root_); }

uint64_t Folder::size_on_disk(uint64_t bytes) {
  constexpr uint64_t kBlock = 4096;
  return std::max<uint64_t>((bytes + kBlock - 1) / kBlock, 1) * kBlock;
}

void Folder::mark_used(const File& file) {
  std::array<timespec, 2> times{};
  ::clock_gettime(CLOCK_REALTIME, times.data());
  times[1] = times[0];
  ::futimens(file.descriptor(), times.data());
}

}  // namespace whittle::cache

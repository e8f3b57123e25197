#include "cache/ledger.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "support/archive.hpp"

namespace whittle::cache {
namespace {

constexpr uint64_t kClosed = 0x4445534f4c43;  // The bytes spell "CLOSED".
constexpr uint64_t kHeaderBytes = 64;         // This is the size of the header with its checksum.

uint64_t offset_of(uint64_t record) { return kHeaderBytes + record * sizeof(StoredFile); }

RangeLock lock_folder(const Folder& folder) {
  make_private_folders(folder.root());
  folder.require_private();
  std::optional<RangeLock> lock = RangeLock::acquire(folder.locks_path(), 0, std::chrono::seconds(10));
  if (!lock) throw std::system_error(std::make_error_code(std::errc::timed_out), "another process holds the cache");
  return std::move(*lock);
}

}  // namespace

Ledger::Ledger(const Folder& folder)
    : folder_(folder), lock_(lock_folder(folder)), file_(folder.ledger_path(), O_RDWR | O_CREAT) {
  const std::string stored = file_.read_at(0, kHeaderBytes);
  header_ = decode<Header>(stored.substr(0, sizeof(Header))).value_or(Header());
  const bool is_sound = header_.is_closed == kClosed &&
                        stored == encode(header_) + encode(digest_of(encode(header_))) &&
                        file_.stamp().size >= offset_of(header_.tail);
  write_header(false);
  if (!is_sound) rebuild();
}

void Ledger::write_header(bool is_closed) {
  header_.is_closed = is_closed ? kClosed : 0;
  file_.write_at(0, encode(header_) + encode(digest_of(encode(header_))));
}

void Ledger::rebuild() {
  header_ = {};
  std::string records;
  for (const StoredFile& file : folder_.list()) {
    header_.bytes += file.size;
    ++header_.tail;
    records += encode(file);
  }
  file_.write_at(offset_of(0), records);
  std::filesystem::resize_file(file_.path(), offset_of(header_.tail));
  ::unlink(folder_.scratch_path().c_str());
}

void Ledger::push(const StoredFile& file) { file_.write_at(offset_of(header_.tail++), encode(file)); }

StoredFile Ledger::pop() {
  return decode<StoredFile>(file_.read_at(offset_of(header_.head++), sizeof(StoredFile))).value_or(StoredFile());
}

uint64_t Ledger::shrink_to(uint64_t max_bytes) {
  uint64_t removed = 0;
  // Readers keep using entries meanwhile, so each entry goes to the back of the queue at most once.
  uint64_t reprieves = header_.tail - header_.head;
  while (header_.bytes > max_bytes) {
    if (header_.head == header_.tail) {
      rebuild();  // Somebody changed the folder by hand.
      continue;
    }
    const StoredFile queued = pop();
    const std::optional<StoredFile> file = folder_.inspect(queued.key);
    if (file && file->used != queued.used && reprieves > 0) {
      --reprieves;
      push(*file);
      continue;
    }
    if (std::filesystem::remove(folder_.entry_path(queued.key))) ++removed;
    header_.bytes -= std::min(header_.bytes, file.value_or(queued).size);
  }
  return removed;
}

void Ledger::put(const Entry& entry, uint64_t max_bytes) {
  const uint64_t size = Folder::size_on_disk(entry.bytes().size());
  if (size > max_bytes) return;
  const auto old_size = [&] { return folder_.inspect(entry.key()).value_or(StoredFile()).size; };
  // Evicting may take the very file that is being replaced.
  while (header_.bytes + size > max_bytes + old_size()) shrink_to(max_bytes + old_size() - size);
  const uint64_t replaced = old_size();
  const std::string path = folder_.entry_path(entry.key());
  make_private_folders(folder_of(path));
  replace_file(path, folder_.scratch_path(), {entry.bytes()});
  const File written(path, O_RDONLY);
  Folder::mark_used(written);
  header_.bytes = header_.bytes - std::min(header_.bytes, replaced) + size;
  if (replaced == 0) push({entry.key(), size, written.stamp().modified});
}

void Ledger::close() {
  if (const uint64_t queued = header_.tail - header_.head; header_.head > queued + 64) {
    file_.write_at(offset_of(0), file_.read_at(offset_of(header_.head), queued * sizeof(StoredFile)));
    std::filesystem::resize_file(file_.path(), offset_of(queued));
    header_.head = 0;
    header_.tail = queued;
  }
  write_header(true);
}

}  // namespace whittle::cache

#include "cache/disk_store.hpp"

#include "cache/ledger.hpp"
#include "cache/range_lock.hpp"

namespace whittle::cache {
namespace {

class DiskLock final : public KeyLock {
 public:
  explicit DiskLock(RangeLock lock) : lock_(std::move(lock)) {}

 private:
  RangeLock lock_;
};

/// Byte 0 of the locks file belongs to the ledger. The shift keeps the offset within the range of off_t.
uint64_t lock_offset_of(const Digest& key) { return 1 + (key.prefix() >> 2U); }

}  // namespace

DiskStore::DiskStore(const std::string& path, uint64_t max_bytes) : folder_(path), max_bytes_(max_bytes) {
  folder_.require_private();
}

void DiskStore::put(const Entry& entry) {
  Ledger ledger(folder_);
  ledger.put(entry, max_bytes_);
  ledger.close();
}

std::unique_ptr<KeyLock> DiskStore::try_lock(const Digest& key) {
  make_private_folders(folder_.root());
  folder_.require_private();
  std::optional<RangeLock> lock = RangeLock::acquire(folder_.locks_path(), lock_offset_of(key), {});
  return lock ? std::make_unique<DiskLock>(std::move(*lock)) : nullptr;
}

}  // namespace whittle::cache

#include "cache/disk_store.hpp"

#include "cache/ledger.hpp"

namespace whittle::cache {

DiskStore::DiskStore(const std::string& path, uint64_t max_bytes) : folder_(path), max_bytes_(max_bytes) {
  folder_.require_private();
}

void DiskStore::put(const Entry& entry) {
  Ledger ledger(folder_);
  ledger.put(entry, max_bytes_);
  ledger.close();
}

std::optional<RangeLock> DiskStore::claim(const Digest& key, std::chrono::milliseconds patience) const {
  make_private_folders(folder_.root());
  folder_.require_private();
  return RangeLock::acquire(folder_.locks_path(), 1 + (key.prefix() >> 2U), patience);  // Byte 0 is the ledger's.
}

}  // namespace whittle::cache

#pragma once

#include "cache/folder.hpp"
#include "cache/range_lock.hpp"

namespace whittle::cache {

/// Holding the ledger gives the right to change a cache folder. It records the folder's size, and queues its entries in
/// order of arrival.
/// Eviction takes from the queue's head and sends an entry that was used meanwhile to the back, so it needs no scan.
/// A ledger that its last holder did not close is rebuilt from the folder.
class Ledger {
 public:
  /// Creates the folder and waits for its lock. Throws std::system_error, as every method may.
  explicit Ledger(const Folder& folder);

  /// This first evicts whatever must go for the folder to stay within `max_bytes`.
  void put(const Entry& entry, uint64_t max_bytes);
  /// Counts the folder anew, and orders the queue by last use.
  void rebuild();
  /// Returns how many files it removed.
  uint64_t shrink_to(uint64_t max_bytes);
  /// Marks the ledger as true to the folder.
  void close();

 private:
  struct Header {
    uint64_t is_closed = 0;
    uint64_t bytes = 0;
    uint64_t head = 0;  ///< The head and the tail are numbers of records in the file.
    uint64_t tail = 0;
  };

  void push(const StoredFile& file);
  StoredFile pop();
  void write_header(bool is_closed);

  const Folder& folder_;
  RangeLock lock_;
  File file_;
  Header header_;
};

}  // namespace whittle::cache

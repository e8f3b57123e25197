#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

namespace whittle {

struct CacheOptions {
  /// The cap of the memory layer. 0 turns it off.
  std::uint64_t memory_bytes = std::uint64_t{256} << 20U;
  bool use_disk = true;
  /// Empty means WHITTLE_CACHE_DIR, or else `whittle` in the XDG cache folder.
  std::string folder{};
  /// The cap of the disk layer. 0 means WHITTLE_CACHE_SIZE, or else 2 GiB.
  std::uint64_t disk_bytes = 0;
  /// Searched after `folder` and never written. Empty means the list in WHITTLE_CACHE_READ_ONLY.
  std::vector<std::string> read_only_folders{};
  /// Lets the memory layer answer without looking at any header.
  bool assume_headers_unchanged = false;
  /// How long to wait for another thread or process that compiles the same thing, before compiling it too.
  std::chrono::milliseconds longest_wait = std::chrono::seconds(30);
  /// If false, every request is compiled, as for measuring. Header indexes are still reused, and results stored.
  bool reuse_images = true;
  /// A Redis or Valkey server, as redis://[[USER]:PASSWORD@]HOST[:PORT][/DB]. Empty means WHITTLE_SHARED_CACHE, and
  /// "none" means none.
  std::string shared{};
  /// For connecting to it and for each answer. After a failure it is left alone for a while.
  std::chrono::milliseconds shared_timeout = std::chrono::milliseconds(500);
  /// How long an entry stays there after its last use.
  std::chrono::seconds shared_expiry = std::chrono::hours(14 * 24);
};

struct CacheStats {
  std::string folder{};
  std::uint64_t images = 0;
  std::uint64_t indexes = 0;
  std::uint64_t files = 0;  ///< Those two and their bookkeeping.
  std::uint64_t bytes = 0;
  std::uint64_t max_bytes = 0;
};

/// Maintenance of a disk cache. It is safe while other processes compile. Failures throw Error.
class DiskCache {
 public:
  explicit DiskCache(const CacheOptions& options = {});

  CacheStats stats() const;
  /// These three return how many files they removed.
  std::uint64_t clear() const;
  /// Removes the least recently used files until at most `max_bytes` remain.
  std::uint64_t prune(std::uint64_t max_bytes) const;
  /// Checks every file and removes the damaged ones.
  std::uint64_t verify() const;
  /// These two return how many files the bundle holds. A damaged bundle adds nothing.
  std::uint64_t export_bundle(const std::string& path) const;
  std::uint64_t import_bundle(const std::string& path) const;

 private:
  std::string folder_;
  std::uint64_t max_bytes_;
};

}  // namespace whittle

#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

namespace whittle {

struct CacheOptions {
  /// This caps the memory layer. 0 turns that layer off.
  std::uint64_t memory_bytes = std::uint64_t{256} << 20U;
  bool use_disk = true;
  /// If this is empty, the folder is WHITTLE_CACHE_DIR, or else `whittle` in the XDG cache folder.
  std::string folder{};
  /// This caps the disk layer. 0 means WHITTLE_CACHE_SIZE, or else 2 GiB.
  std::uint64_t disk_bytes = 0;
  /// These are searched after `folder`, and never written. If there are none, WHITTLE_CACHE_READ_ONLY lists them.
  std::vector<std::string> read_only_folders{};
  /// If this is set, the memory layer answers without looking at any header.
  bool assume_headers_unchanged = false;
  /// A request waits this long for another thread, process or machine that compiles the same thing. Then it compiles
  /// too.
  std::chrono::milliseconds longest_wait = std::chrono::seconds(30);
  /// If this is false, every request is compiled, which suits measuring. Header indexes are still reused, and results
  /// are still stored.
  bool reuse_images = true;
  /// This names a Redis or Valkey server, as redis://[[USER]:PASSWORD@]HOST[:PORT][/DB]. If it is empty,
  /// WHITTLE_SHARED_CACHE does. "none" turns the shared cache off.
  std::string shared{};
  /// This limits connecting to the shared cache, and each of its answers. After a failure it is left alone for a while.
  std::chrono::milliseconds shared_timeout = std::chrono::milliseconds(500);
  /// An entry stays in the shared cache for this long after its last use.
  std::chrono::seconds shared_expiry = std::chrono::hours(14 * 24);
};

struct CacheStats {
  std::string folder{};
  std::uint64_t images = 0;
  std::uint64_t indexes = 0;
  std::uint64_t files = 0;  ///< This counts the images, the indexes and their bookkeeping.
  std::uint64_t bytes = 0;
  std::uint64_t max_bytes = 0;
};

/// Maintains a disk cache. That is safe while other processes compile. Failures throw Error.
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
  /// These two return how many files the bundle holds. A damaged bundle adds nothing. An import logs a warning if the
  /// bundle holds images of another revision, which will be compiled again.
  std::uint64_t export_bundle(const std::string& path) const;
  std::uint64_t import_bundle(const std::string& path) const;

 private:
  std::string folder_;
  std::uint64_t max_bytes_;
};

}  // namespace whittle

#pragma once

#include <atomic>
#include <condition_variable>
#include <memory>
#include <unordered_set>

#include "cache/disk_store.hpp"
#include "cache/manifest.hpp"
#include "cache/memory_cache.hpp"
#include "whittle/cache.hpp"

namespace whittle::cache {

/// The layers together. Trouble with a store costs one warning and never throws.
class Cache {
 public:
  explicit Cache(const CacheOptions& options);

  struct Hit {
    Entry entry;
    Dependencies dependencies;
    CacheOutcome outcome;
  };

  /// While it lives, others who want the same key wait.
  class Claim {
   public:
    Claim(Cache& cache, const Digest& key);
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;
    ~Claim();

   private:
    Cache& cache_;
    Digest key_;
    bool holds_in_process_ = false;
    std::optional<RangeLock> lock_;
  };

  MemoryCache& memory() { return memory_; }
  bool has_stores() const { return !stores_.empty(); }
  /// Searches the stores for a variant of `key` whose dependencies hold at `place`.
  std::optional<Hit> find(const Digest& key, const Place& place);
  void insert(const Digest& key, EntryKind kind, std::string_view payload, const Dependencies& dependencies);
  std::optional<std::string> find_note(const Digest& key);
  void insert_note(const Digest& key, std::string_view text);

 private:
  void put(Store& store, const Entry& entry);
  void warn_once(std::string_view problem);

  MemoryCache memory_;
  std::vector<std::unique_ptr<Store>> stores_;
  DiskStore* disk_ = nullptr;
  std::chrono::milliseconds longest_wait_;
  std::atomic<bool> warned_ = false;

  std::mutex mutex_;
  std::condition_variable released_;
  std::unordered_set<Digest, DigestHash> claimed_;
};

}  // namespace whittle::cache

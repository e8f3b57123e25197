#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <unordered_set>

#include "cache/disk_store.hpp"
#include "cache/manifest.hpp"
#include "cache/memory_cache.hpp"
#include "cache/redis_store.hpp"
#include "whittle/cache.hpp"

namespace whittle::cache {

/// The layers together. Trouble with a store costs one warning and never throws.
class Cache {
 public:
  explicit Cache(const CacheOptions& options);
  /// Over one store alone.
  Cache(uint64_t memory_bytes, std::unique_ptr<Store> store);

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

    /// Extends the claim to the other machines, or waits for the one that has it until `is_done`.
    void share(const std::function<bool()>& is_done);

   private:
    Cache& cache_;
    Digest key_;
    bool holds_in_process_ = false;
    std::optional<RangeLock> lock_;
    std::unique_ptr<Lease> lease_;
  };

  MemoryCache& memory() { return memory_; }
  /// Searches this machine's stores for a variant of `key` whose dependencies hold at `place`.
  std::optional<Hit> find(const Digest& key, const Place& place);
  /// Searches the shared store, and keeps what it finds on this machine.
  std::optional<Hit> find_shared(const Digest& key, const Place& place);
  /// Only images go to the shared store.
  void insert(const Digest& key, EntryKind kind, std::string_view payload, const Dependencies& dependencies);
  bool await_index(const Digest& key) { return !stores_.empty() && stores_[0]->await_index(key); }
  std::optional<std::string> find_note(const Digest& key);
  void insert_note(const Digest& key, std::string_view text);
  /// For a worker, which keeps its header indexes here. Without a disk, they stay in memory.
  std::optional<Entry> find_entry(const Digest& key);
  void insert_entry(const Entry& entry);

 private:
  void open_folders(const CacheOptions& options);
  void add_variant(Store& store, const Digest& key, const Entry& entry, Dependencies dependencies);
  void put(Store& store, const Entry& entry);
  void warn_once(std::string_view problem);

  MemoryCache memory_;
  std::vector<std::unique_ptr<Store>> stores_;
  DiskStore* disk_ = nullptr;
  std::unique_ptr<RedisStore> shared_;
  std::chrono::milliseconds longest_wait_{};
  std::atomic<bool> warned_ = false;

  std::mutex mutex_;
  std::condition_variable released_;
  std::unordered_set<Digest, DigestHash> claimed_;
};

}  // namespace whittle::cache

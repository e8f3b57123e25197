#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "cache/manifest.hpp"
#include "cache/memory_cache.hpp"
#include "cache/open_stores.hpp"
#include "cache/slice_store.hpp"
#include "whittle/cache.hpp"

namespace whittle::cache {

/// The memory layer and the stores behind it. Trouble with a store costs one warning, and never throws.
/// A `scope` argument leaves out the stores that are shared more widely. Any thread may use a cache.
class Cache final : public SliceStore {
 public:
  explicit Cache(const CacheOptions& options);
  /// Makes a cache over one store alone.
  Cache(uint64_t memory_bytes, std::unique_ptr<Store> store);

  struct Hit {
    Entry entry;
    Dependencies dependencies;
    CacheOutcome outcome;
  };

  MemoryCache& memory() { return memory_; }

  /// Finds a variant of `key` whose dependencies hold under `paths`. A hit from another machine is kept on this one.
  std::optional<Hit> find(const Digest& key, const SourcePaths& paths, Scope scope);
  void insert(const Digest& key, EntryKind kind, std::string_view payload, const Dependencies& dependencies,
              Scope scope);

  /// Waits until nobody else within `scope` works on `key`, or until `is_done`. The claim must not outlive the cache.
  Claim claim(const Digest& key, Scope scope, std::chrono::milliseconds longest_wait, const Claim::IsDone& is_done);

  /// A note is a small fact that depends on no file. Notes stay on this machine.
  std::optional<std::string> find_note(const Digest& key);
  void insert_note(const Digest& key, std::string_view text);

  /// These entries depend on no file either, but go to every store. One from another machine is kept on this one.
  std::optional<SliceEntry> find_shared(EntryKind kind, const Digest& key);
  void insert_shared(EntryKind kind, const Digest& key, std::string_view payload);

  /// Finds nothing unless CacheOptions::reuse_images is set.
  std::optional<SliceEntry> find_slice_entry(const Digest& key) override;
  void insert_slice_entry(const Digest& key, std::string_view payload) override;

  /// These two serve a worker, which keeps its header indexes here. Without a disk, the entries stay in memory.
  std::optional<Entry> find_entry(const Digest& key);
  void insert_entry(const Entry& entry);

 private:
  std::vector<Store*> stores_within(Scope scope) const;
  std::optional<Hit> find_in(Store& store, const Digest& key, const SourcePaths& paths);
  void add_variant(Store& store, const Digest& key, const Entry& entry, const Dependencies& dependencies);
  std::optional<Entry> get_on_this_machine(const Digest& key) const;
  void put(Store& store, const Entry& entry);
  std::unique_ptr<KeyLock> try_lock(Store& store, const Digest& key);
  void report_disk_problem(std::string_view problem);

  MemoryCache memory_;
  Stores stores_;
  bool reuses_images_ = true;
  ClaimTable claimed_keys_;
  std::atomic<bool> has_disk_problem_ = false;
};

}  // namespace whittle::cache

#pragma once

#include <array>
#include <memory>
#include <optional>

#include "cache/claim.hpp"
#include "cache/entry.hpp"
#include "whittle/report.hpp"

namespace whittle::cache {

/// The server's metrics and its client take the values of CacheOutcome from this list.
inline constexpr std::array kCacheOutcomes{CacheOutcome::miss, CacheOutcome::memory, CacheOutcome::disk,
                                           CacheOutcome::shared};

/// A store keeps entries by key. Any thread may use one. open_stores.cpp chooses the stores of a cache.
class Store {
 public:
  Store() = default;
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  virtual ~Store() = default;

  /// Returns nothing for an entry that is absent or damaged, or if the store cannot be reached. It must not throw.
  virtual std::optional<Entry> get(const Digest& key) = 0;
  /// Adds or replaces the entry, unless the store is read-only. A store on disk throws std::system_error if it cannot,
  /// which the cache reports as a problem with the disk. Any other store reports its own problems, and does not throw.
  virtual void put(const Entry& entry) = 0;
  /// Locks `key` against the store's other users, without waiting. Returns null if one of them has locked it.
  /// The lock must end when its holder dies. A store that cannot lock always succeeds.
  virtual std::unique_ptr<KeyLock> try_lock(const Digest& /*key*/) { return std::make_unique<KeyLock>(); }

  virtual Scope scope() const = 0;
  /// Returns what a hit in this store is reported as.
  virtual CacheOutcome outcome() const = 0;
};

}  // namespace whittle::cache

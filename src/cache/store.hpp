#pragma once

#include <memory>
#include <optional>

#include "cache/claim.hpp"
#include "cache/entry.hpp"
#include "whittle/report.hpp"

namespace whittle::cache {

/// Who shares a store. Each reach includes those before it. A worker counts as part of its parent's process.
enum class Reach { process, machine, fleet };

/// A store keeps entries by key. Any thread may use one. open_stores.cpp chooses the stores of a cache.
class Store {
 public:
  Store() = default;
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  virtual ~Store() = default;

  /// Returns nothing for an entry that is absent or damaged, or if the store cannot be reached.
  virtual std::optional<Entry> get(const Digest& key) = 0;
  /// Adds or replaces the entry, unless the store is read-only. Throws std::system_error if it cannot.
  virtual void put(const Entry& entry) = 0;
  /// Locks `key` against the store's other users, without waiting. Returns null if one of them has locked it.
  /// The lock must end when its holder dies. A store that cannot lock always succeeds.
  virtual std::unique_ptr<KeyLock> try_lock(const Digest& /*key*/) { return std::make_unique<KeyLock>(); }

  virtual Reach reach() const = 0;
  /// Returns what a hit in this store is reported as.
  virtual CacheOutcome outcome() const = 0;
};

}  // namespace whittle::cache

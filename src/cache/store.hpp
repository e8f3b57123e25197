#pragma once

#include <optional>

#include "cache/entry.hpp"
#include "whittle/report.hpp"

namespace whittle::cache {

/// A place that keeps entries by key. Any thread may use one.
class Store {
 public:
  Store() = default;
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  virtual ~Store() = default;

  /// Empty for an entry that is absent, damaged or out of reach.
  virtual std::optional<Entry> get(const Digest& key) = 0;
  /// Adds or replaces the entry, unless the store is read-only. Throws std::system_error where it cannot.
  virtual void put(const Entry& entry) = 0;
  /// Where others may be building the index `key`, waits for them. True if it did, so that looking again may pay.
  virtual bool await_index(const Digest& /*key*/) { return false; }
  /// What a hit here is reported as.
  virtual CacheOutcome outcome() const = 0;
};

}  // namespace whittle::cache

#pragma once

#include "cache/cache.hpp"

namespace whittle::workers {

/// The parent's cache, as far as one task of a worker may reach it. With a compartment, the worker reads and writes
/// only entries that tasks of the same compartment wrote, whichever keys it names.
class WorkerCache {
 public:
  WorkerCache(cache::Cache& cache, const std::optional<Digest>& compartment)
      : cache_(cache), compartment_(compartment) {}

  /// Returns the entry's bytes, or empty text.
  std::string find_entry(const Digest& key);
  /// Returns false for bytes that are no entry, or one of a kind that workers do not make.
  bool insert_entry(std::string bytes);
  std::optional<cache::SliceEntry> find_slice_entry(const Digest& key) { return cache_.find_slice_entry(stored(key)); }
  void insert_slice_entry(const Digest& key, std::string_view payload) {
    cache_.insert_slice_entry(stored(key), payload);
  }
  /// This does not wait.
  cache::Claim try_claim(const Digest& key);

 private:
  Digest stored(const Digest& key) const;

  cache::Cache& cache_;
  std::optional<Digest> compartment_;
};

}  // namespace whittle::workers

#pragma once

#include <optional>
#include <string>

#include "support/digest.hpp"
#include "whittle/report.hpp"

namespace whittle::cache {

struct SliceEntry {
  std::string payload;
  CacheOutcome outcome = CacheOutcome::miss;  ///< This layer had it.

  friend void fields(auto& archive, SliceEntry& entry) { archive(entry.payload, entry.outcome); }
};

/// Keeps the entries whose keys are made from a slice. They depend on no file, so any machine may use them. In a
/// worker, the parent keeps them.
class SliceStore {
 public:
  SliceStore() = default;
  SliceStore(const SliceStore&) = delete;
  SliceStore& operator=(const SliceStore&) = delete;
  virtual ~SliceStore() = default;

  virtual std::optional<SliceEntry> find_slice_entry(const Digest& key) = 0;
  virtual void insert_slice_entry(const Digest& key, std::string_view payload) = 0;
};

}  // namespace whittle::cache

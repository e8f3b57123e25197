#pragma once

#include <vector>

#include "cache/dependencies.hpp"
#include "cache/store.hpp"

namespace whittle::cache {

/// A result, and the state of the files that it is for.
struct Variant {
  Dependencies dependencies;
  Digest payload;  ///< This is the key of the entry that holds the result.

  friend void fields(auto& archive, Variant& v) { archive(v.dependencies, v.payload); }
};

/// A manifest lists the variants of one key, newest first. It keeps several, so that switching between branches or
/// folders still hits.
struct Manifest {
  static constexpr size_t kMostVariants = 8;

  std::vector<Variant> variants;

  /// Returns an empty manifest if there is no entry, or if the entry is of another kind.
  static Manifest from(const std::optional<Entry>& entry);
  Entry to_entry(const Digest& key) const;
  /// The variant replaces an older one for the same state of the files.
  void add(Variant variant);
};

}  // namespace whittle::cache

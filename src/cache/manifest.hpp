#pragma once

#include <vector>

#include "cache/dependencies.hpp"
#include "cache/store.hpp"

namespace whittle::cache {

/// A result, and the state of the files that it is for.
struct Variant {
  Dependencies dependencies;
  Digest payload;  ///< The key of the entry that holds it.

  friend void fields(auto& archive, Variant& v) { archive(v.dependencies, v.payload); }
};

/// The variants of one key, newest first, so that switching between branches or folders still hits.
struct Manifest {
  static constexpr size_t kMostVariants = 8;

  std::vector<Variant> variants;

  /// Empty where `entry` is none or is not a manifest.
  static Manifest from(const std::optional<Entry>& entry);
  Entry to_entry(const Digest& key) const;
  /// Replaces a variant for the same state of the files.
  void add(Variant variant);
};

}  // namespace whittle::cache

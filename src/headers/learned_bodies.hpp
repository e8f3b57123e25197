#pragma once

#include "cache/cache.hpp"
#include "headers/header_index.hpp"
#include "slice/reach/reach.hpp"

namespace whittle::headers {

/// Remembers which bodies the compiles over one header index have used. It is only a hint: if it is wrong, stale or
/// lost, a wire trips or a slice is larger than it need be, and the code stays the same.
class LearnedBodies {
 public:
  /// Returns an object that has learned nothing if the cache holds none for this index.
  static LearnedBodies load(cache::Cache& cache, const HeaderIndex& index);
  void store(cache::Cache& cache, const HeaderIndex& index) const;

  bool is_empty() const { return known_names_.empty(); }
  /// Returns the bodies as slice::BodyChoice lists them.
  std::vector<bool> listed(const slice::Unit& unit) const;
  /// Tells whether the main file has a name that no earlier source had, and for which the slice holds only wires.
  /// Compiling that slice would most likely be in vain.
  bool expects_trip(const slice::Unit& unit, const slice::Slice& slice) const;

  void add_bodies(const std::vector<slice::PieceId>& pieces);
  /// Call this once all the bodies that the unit's main file uses have been added.
  void add_names_of_source(const slice::Unit& unit, const HeaderIndex& index);

  friend void fields(auto& archive, LearnedBodies& learned) { archive(learned.bodies_, learned.known_names_); }

 private:
  std::vector<slice::PieceId> bodies_;      ///< This is sorted, as is the other list.
  std::vector<slice::NameId> known_names_;  ///< Earlier sources had these names.
};

}  // namespace whittle::headers

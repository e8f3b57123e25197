#pragma once

#include "support/archive.hpp"
#include "support/digest.hpp"
#include "whittle/launch.hpp"

namespace whittle::runtime {

/// Adds every field of a LaunchConfig to a hash. The keys of stored trials hold this, so the order must not change.
inline void add_config(Hasher& hasher, const LaunchConfig& config) {
  for (const Dim3& extent : {config.grid, config.block, config.cluster}) hasher.add(encode(extent));
  hasher.add(config.shared_bytes).add(encode(config.cooperative)).add(encode(config.overlaps_previous));
}

}  // namespace whittle::runtime

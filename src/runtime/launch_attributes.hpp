#pragma once

#include <cuda.h>

#include <array>

#include "whittle/launch.hpp"

namespace whittle::runtime {

/// A LaunchConfig as the driver's extended calls take it.
class ExtendedLaunch {
 public:
  ExtendedLaunch(const LaunchConfig& config, CUstream stream)
      : config_{config.grid.x,
                config.grid.y,
                config.grid.z,
                config.block.x,
                config.block.y,
                config.block.z,
                static_cast<unsigned>(config.shared_bytes),
                stream,
                attributes_.data(),
                0} {
    if (config.cluster.x != 0)
      add(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION).clusterDim = {config.cluster.x, config.cluster.y, config.cluster.z};
    if (config.cooperative) add(CU_LAUNCH_ATTRIBUTE_COOPERATIVE).cooperative = 1;
    if (config.overlaps_previous)
      add(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION).programmaticStreamSerializationAllowed = 1;
  }
  ExtendedLaunch(const ExtendedLaunch&) = delete;
  ExtendedLaunch& operator=(const ExtendedLaunch&) = delete;

  static bool is_needed(const LaunchConfig& config) {
    return config.cluster.x != 0 || config.cooperative || config.overlaps_previous;
  }
  const CUlaunchConfig* get() const { return &config_; }

 private:
  CUlaunchAttributeValue& add(CUlaunchAttributeID id) {
    CUlaunchAttribute& attribute = attributes_.at(config_.numAttrs++);
    attribute.id = id;
    return attribute.value;
  }

  std::array<CUlaunchAttribute, 3> attributes_{};
  CUlaunchConfig config_;
};

}  // namespace whittle::runtime

#pragma once

#include <array>
#include <map>
#include <mutex>
#include <string>

#include "cache/store.hpp"

namespace whittle::remote {

/// Counts what a server has done, for Prometheus. Any thread may use it.
class Metrics {
 public:
  struct Levels {
    size_t in_flight;
    size_t capacity;
    size_t workers;
    uint64_t workers_started;
  };

  void count_response(unsigned status);
  void count_result(CacheOutcome outcome, double seconds);
  void count_joined();
  std::string text(const Levels& levels) const;

 private:
  static constexpr std::array<std::string_view, 8> kBounds{"0.001", "0.01", "0.05", "0.25", "1", "5", "30", "+Inf"};

  mutable std::mutex mutex_;
  std::map<unsigned, uint64_t> responses_;
  std::array<uint64_t, cache::kCacheOutcomes.size()> results_{};
  uint64_t joined_ = 0;
  std::array<uint64_t, kBounds.size()> up_to_bound_{};
  uint64_t microseconds_ = 0;
};

}  // namespace whittle::remote

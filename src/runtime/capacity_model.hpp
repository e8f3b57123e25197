#pragma once

#include <cstdint>
#include <vector>

#include "whittle/queue.hpp"

namespace whittle::runtime {

/// The room that some operations take up: a slot each, and a share of the buffer that holds their parameters.
struct QueueLoad {
  static constexpr uint64_t kWholeBuffer = uint64_t{1} << 40U;

  uint64_t slots = 0;
  /// This is in parts of kWholeBuffer. Totals may wrap around, since only their differences count.
  uint64_t buffer = 0;

  QueueLoad& operator+=(const QueueLoad& other) {
    slots += other.slots;
    buffer += other.buffer;
    return *this;
  }
  QueueLoad operator-(const QueueLoad& other) const { return {slots - other.slots, buffer - other.buffer}; }
};

/// Turns the measured capacities into one for any size of parameters and any mix of sizes.
class CapacityModel {
 public:
  explicit CapacityModel(const QueueCapacity& measured);

  QueueLoad load_of(uint64_t operations, uint64_t parameter_bytes) const {
    return {operations, operations * share_of(parameter_bytes)};
  }
  /// Returns how many more launches of this size fit beside `pending`.
  uint64_t room(const QueueLoad& pending, uint64_t parameter_bytes) const;
  uint64_t channels() const { return channels_; }

 private:
  struct Point {
    uint64_t bytes;
    uint64_t share;
  };

  uint64_t share_of(uint64_t parameter_bytes) const;

  uint64_t slots_;
  uint64_t channels_;
  std::vector<Point> points_;
};

}  // namespace whittle::runtime

#pragma once

#include <array>
#include <cstdint>

#include "whittle/queue.hpp"

namespace whittle::runtime {

/// The probe measures a queue with launches that have this many bytes of parameters.
inline constexpr std::array<uint64_t, 5> kProbedSizes{0, 1024, 2048, 4096, 32000};

/// The room that some operations take up: a slot each, and a part of the buffer that holds their parameters. That part
/// is told as a mix of launches of the probed sizes, so work can be counted before anything has been measured.
struct QueueLoad {
  static constexpr uint64_t kOneLaunch = 1024;

  uint64_t slots = 0;
  /// These are in parts of kOneLaunch, in the order of kProbedSizes.
  std::array<uint64_t, kProbedSizes.size()> launches{};
  /// These are nodes of graphs that take a part of the buffer, and no slot of their own.
  uint64_t graph_nodes = 0;

  static QueueLoad of(uint64_t operations, uint64_t parameter_bytes);

  QueueLoad& operator+=(const QueueLoad& other);
  QueueLoad operator-(const QueueLoad& other) const;
};

/// Turns the measured capacities into one for any size of parameters and any mix of sizes.
class CapacityModel {
 public:
  explicit CapacityModel(const QueueCapacity& measured);

  /// Returns how many more launches of this size fit beside `pending`.
  uint64_t room(const QueueLoad& pending, uint64_t parameter_bytes) const;
  uint64_t channels() const { return channels_; }

 private:
  uint64_t buffer_of(const QueueLoad& load) const;

  uint64_t slots_;
  uint64_t channels_;
  uint64_t graph_nodes_;
  std::array<uint64_t, kProbedSizes.size()> shares_{};  ///< One launch of each size takes this share of the buffer.
};

/// The buffer of parameters is a ring, which loses some room where it wraps. The probe starts at the beginning of the
/// ring and does not see that loss, so this allows for it once a stream's finished work has moved the start.
class QueueModel {
 public:
  explicit QueueModel(const QueueCapacity& measured);

  uint64_t room(const QueueLoad& pending, const QueueLoad& completed, uint64_t parameter_bytes) const;
  uint64_t channels() const { return unwrapped_.channels(); }

 private:
  CapacityModel unwrapped_;
  CapacityModel wrapped_;
};

}  // namespace whittle::runtime

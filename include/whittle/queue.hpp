#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "whittle/context.hpp"

namespace whittle {

/// How closely a stream follows the completion of its work.
enum class Tracking {
  off,
  sampled,  ///< An event after every kSampleInterval-th operation.
  exact,    ///< An event after every operation.
};

/// With sampled tracking, `pending` is never too low, and too high by less than this.
inline constexpr std::uint64_t kSampleInterval = 64;

/// A stream's launch queue at one moment. It covers the work that went through Whittle or Stream::account.
struct QueueState {
  std::uint64_t submitted = 0;
  std::uint64_t completed = 0;
  std::uint64_t pending = 0;
  std::uint64_t capacity = 0;  ///< Launches of the size asked about that an empty queue takes before it blocks.
  std::uint64_t free = 0;      ///< How many more of them are sure not to block.
};

/// What a device's queues hold, as measured.
struct QueueCapacity {
  struct Sample {
    std::uint64_t parameter_bytes = 0;
    std::uint64_t launches = 0;
  };

  std::vector<Sample> samples{};  ///< By ascending size. The first has no parameters.
  std::uint64_t channels = 1;     ///< Streams beyond this many share a queue.

  /// Measured once for each kind of device, driver and setting, and kept in the disk cache.
  static QueueCapacity of(const Context& context);
  /// Measures now, in a context of its own. That takes about a second.
  static QueueCapacity measure(const Context& context);
};

}  // namespace whittle

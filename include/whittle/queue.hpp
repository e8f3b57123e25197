#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "whittle/context.hpp"

namespace whittle {

/// Says how closely a stream follows the completion of its work.
enum class Tracking {
  off,
  sampled,  ///< An event is recorded after every kSampleInterval-th operation.
  exact,    ///< An event is recorded after every operation.
};

/// With sampled tracking, `pending` is never too low, and too high by less than this.
inline constexpr std::uint64_t kSampleInterval = 64;

/// A stream's launch queue at one moment. It covers the work that went through Whittle or Stream::account.
struct QueueState {
  std::uint64_t submitted = 0;
  std::uint64_t completed = 0;
  std::uint64_t pending = 0;
  std::uint64_t capacity = 0;  ///< An empty queue takes this many launches of the size asked about before it blocks.
  std::uint64_t free = 0;      ///< This many more of them will not block. docs/queue.md has the exceptions.
};

/// The measured capacity of a device's queues.
struct QueueCapacity {
  struct Sample {
    std::uint64_t parameter_bytes = 0;
    std::uint64_t launches = 0;
  };

  std::vector<Sample> samples{};  ///< These are in order of size, and the first has no parameters.
  std::uint64_t channels = 1;     ///< Streams beyond this many share a queue.
  std::uint64_t graph_nodes = 0;  ///< The graphs in one queue can have at least this many kernels in all.

  /// This measures once for each kind of device, driver and setting, and keeps the result in the disk cache.
  static QueueCapacity of(const Context& context);
  /// Measures now, in a process of its own, and replaces the result that is kept. That takes about a second.
  static QueueCapacity measure(const Context& context);
};

}  // namespace whittle

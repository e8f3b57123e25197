#pragma once

#include <chrono>
#include <cstdint>
#include <functional>

#include "whittle/context.hpp"

namespace whittle::runtime {

/// Stops streams from making progress, with a wait on host memory. Releasing them takes no call to the driver,
/// so it works whatever the driver is blocked on. Load every module first: loading may wait for a held stream.
class StreamHold {
 public:
  explicit StreamHold(const Context& context);
  StreamHold(const StreamHold&) = delete;
  StreamHold& operator=(const StreamHold&) = delete;
  /// Releases every hold, and waits for the context.
  ~StreamHold();

  /// What is submitted to the stream from now on waits for one more release.
  void hold(CUstream stream);
  /// Lets the earliest hold go.
  void release_one();
  void release_all();

  /// Calls `submit(n)` for n = 0, 1, ... on another thread, until a call stalls or `most` have returned.
  /// Then it releases everything and returns how many went through.
  uint64_t count_until_blocked(uint64_t most, const std::function<void(uint64_t)>& submit);

 private:
  Context context_;
  uint32_t* gate_ = nullptr;
  CUdeviceptr device_gate_ = 0;
  uint32_t holds_ = 0;
};

}  // namespace whittle::runtime

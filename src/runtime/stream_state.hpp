#pragma once

#include <atomic>

#include "runtime/context_state.hpp"
#include "runtime/queue_tracker.hpp"
#include "whittle/stream.hpp"

namespace whittle::detail {

struct StreamState {
  StreamState(const Context& its_context, std::shared_ptr<CUstream_st> its_handle, Tracking tracking);

  Context context;
  std::shared_ptr<CUstream_st> handle;
  runtime::QueueGroup* queues = nullptr;  ///< These two are null without tracking.
  std::shared_ptr<runtime::QueueTracker> tracker;
  std::atomic<size_t> last_parameter_bytes = 0;

  std::atomic<bool> is_capturing = false;  ///< This is set only during Stream::capture.
  std::mutex capture_mutex;
  std::vector<Kernel> captured_kernels;

  /// The context must be current.
  void count(uint64_t operations, size_t parameter_bytes) const {
    if (tracker && !is_capturing.load(std::memory_order_relaxed))
      tracker->add(queues->model().load_of(operations, parameter_bytes));
  }
  void require_tracking() const;
};

}  // namespace whittle::detail

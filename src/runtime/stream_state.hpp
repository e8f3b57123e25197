#pragma once

#include "runtime/context_state.hpp"
#include "runtime/queue_tracker.hpp"
#include "whittle/stream.hpp"

namespace whittle::detail {

/// What the copies of a Stream share. Its context must be current in each of these calls.
class StreamState : public std::enable_shared_from_this<StreamState> {
 public:
  StreamState(const Context& its_context, std::shared_ptr<CUstream_st> its_handle, Tracking tracking);
  StreamState(const StreamState&) = delete;
  StreamState& operator=(const StreamState&) = delete;
  ~StreamState();

  const Context context;
  const std::shared_ptr<CUstream_st> handle;

  /// The driver is asked, since any code may begin a capture, and a stream joins one by waiting for its event.
  bool is_capturing() const {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    context.state().driver.cuStreamIsCapturing.attempt(handle.get(), &status);
    return status != CU_STREAM_CAPTURE_STATUS_NONE;
  }
  /// Asking the driver adds about one per cent to a launch. So for a stream that Whittle made, it is asked only during
  /// Stream::capture. Code that captures such a stream through its handle must keep the kernels alive itself.
  bool takes_launches_into_a_capture() const {
    return (is_borrowed_ || context.state().capture_count.load(std::memory_order_relaxed) != 0) && is_capturing();
  }
  /// Counts operations that were just submitted, unless they went into a capture.
  void count(const runtime::QueueLoad& load);
  void count(uint64_t operations) { count(runtime::QueueLoad::of(operations, 0)); }

  /// Returns null without tracking.
  runtime::QueueTracker* tracker() { return is_tracked_per_thread_ ? &tracker_of_this_thread() : tracker_.get(); }
  runtime::QueueTracker& required_tracker();
  /// Returns the context's queues, after measuring their capacity if it is not known yet.
  runtime::QueueGroup& measured_queues();

  /// Leaves memory from Stream::allocate to the next finish_frees() that finds the stream outside a capture.
  void free_after_capture(CUdeviceptr address);
  void finish_frees() noexcept;

 private:
  std::shared_ptr<runtime::QueueTracker> make_tracker() const;
  runtime::QueueTracker& tracker_of_this_thread();

  const Tracking tracking_;
  const bool is_borrowed_ = handle.use_count() == 0;
  const bool is_tracked_per_thread_;
  std::shared_ptr<runtime::QueueTracker> tracker_;
  std::mutex unfreed_mutex_;
  std::vector<CUdeviceptr> unfreed_;
};

}  // namespace whittle::detail

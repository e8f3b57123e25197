#include "runtime/event_markers.hpp"

#include <thread>

#include "runtime/context_state.hpp"

namespace whittle::runtime {
namespace {

class EventMarkers final : public StreamMarkers {
 public:
  EventMarkers(const Context& context, std::shared_ptr<CUstream_st> stream)
      : context_(context), driver_(context.state().driver), stream_(std::move(stream)) {}

  ~EventMarkers() override {
    release_in(context_, [this](const toolkit::Driver& driver) {
      for (CUevent event : events_) driver.cuEventDestroy.attempt(event);
    });
  }

  CUevent record(CUevent spare) override {
    if (spare == nullptr) {
      driver_.cuEventCreate(&spare, CU_EVENT_DISABLE_TIMING);
      const std::lock_guard lock(mutex_);
      events_.push_back(spare);
    }
    driver_.cuEventRecord(spare, stream_.get());
    return spare;
  }

  bool has_passed(CUevent marker) override {
    const RelaxedCapture relaxed(driver_);
    return is_ready(driver_.cuEventQuery.attempt(marker), "cuEventQuery");
  }

  bool is_idle() override {
    // On any other thread, this handle means another stream.
    if (stream_.get() == CU_STREAM_PER_THREAD && std::this_thread::get_id() != maker_) return false;
    const RelaxedCapture relaxed(driver_);
    return is_ready(driver_.cuStreamQuery.attempt(stream_.get()), "cuStreamQuery");
  }

  bool is_capturing() override {
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    const CUresult status = driver_.cuStreamIsCapturing.attempt(stream_.get(), &capture);
    return status == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT || capture != CU_STREAM_CAPTURE_STATUS_NONE;
  }

 private:
  static bool is_ready(CUresult status, const char* call) {
    if (status != CUDA_SUCCESS && status != CUDA_ERROR_NOT_READY) toolkit::throw_driver_error(status, call);
    return status == CUDA_SUCCESS;
  }

  Context context_;
  const toolkit::Driver& driver_;
  std::shared_ptr<CUstream_st> stream_;
  std::thread::id maker_ = std::this_thread::get_id();
  std::mutex mutex_;
  std::vector<CUevent> events_;
};

}  // namespace

std::unique_ptr<StreamMarkers> event_markers(const Context& context, std::shared_ptr<CUstream_st> stream) {
  return std::make_unique<EventMarkers>(context, std::move(stream));
}

}  // namespace whittle::runtime

#include <thread>

#include "runtime/capture.hpp"

namespace whittle {
namespace {

/// Owns memory from cuMemAllocAsync, and frees it in the order of its stream.
class StreamAllocation {
 public:
  StreamAllocation(std::shared_ptr<detail::StreamState> stream, size_t bytes)
      : stream_(std::move(stream)), capture_id_(runtime::capture_id_of(*stream_)) {
    stream_->context.state().driver.cuMemAllocAsync(&address_, bytes, stream_->handle.get());
  }
  StreamAllocation(const StreamAllocation&) = delete;
  StreamAllocation& operator=(const StreamAllocation&) = delete;
  ~StreamAllocation() {
    runtime::release_in(stream_->context, [this](const toolkit::Driver& driver) {
      try {
        free(driver);
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): after a fault, nothing is left to free
      }
    });
  }

  CUdeviceptr address() const { return address_; }
  cuuint64_t capture_id() const { return capture_id_; }

 private:
  void free(const toolkit::Driver& driver) const {
    // Another thread cannot name the allocating thread's default stream, but the legacy stream waits for it.
    if (stream_->handle.get() == CU_STREAM_PER_THREAD && std::this_thread::get_id() != thread_)
      return driver.cuMemFreeAsync(address_, CU_STREAM_LEGACY);
    // A graph may free only what it allocates.
    if (const cuuint64_t now = runtime::capture_id_of(*stream_); now != 0 && now != capture_id_)
      return stream_->free_after_capture(address_);
    driver.cuMemFreeAsync(address_, stream_->handle.get());
    stream_->count(1);
  }

  std::shared_ptr<detail::StreamState> stream_;
  cuuint64_t capture_id_;
  std::thread::id thread_ = std::this_thread::get_id();
  CUdeviceptr address_ = 0;
};

}  // namespace

DeviceMemory Stream::allocate(size_t bytes) const {
  if (bytes == 0) return {context(), 0};
  const runtime::CurrentContext current(context());
  const runtime::RelaxedCapture relaxed(context().state().driver);
  state_->finish_frees();
  const auto allocation = std::make_shared<const StreamAllocation>(state_, bytes);
  state_->count(1);
  detail::ContextState& shared = context().state();
  const std::lock_guard lock(shared.capture_mutex);
  if (const auto capture = shared.captures.find(allocation->capture_id()); capture != shared.captures.end())
    capture->second->allocations.emplace_back(allocation);
  return {context(), allocation->address(), bytes, allocation};
}

}  // namespace whittle

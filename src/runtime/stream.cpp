#include "whittle/stream.hpp"

#include <thread>

#include "runtime/stream_state.hpp"
#include "support/text.hpp"

namespace whittle {

using runtime::CurrentContext;

namespace {

/// Tells whether there is anything to copy, and throws if it does not fit.
bool has_bytes_to_copy(size_t destination, size_t source) {
  if (source > destination) throw Error(ErrorKind::usage, concat("cannot copy ", source, " bytes into ", destination));
  return source != 0;
}

}  // namespace

Stream::Stream(const Context& context, const StreamOptions& options) {
  CUstream stream = nullptr;
  CurrentContext(context)->cuStreamCreateWithPriority(
      &stream, options.non_blocking ? CU_STREAM_NON_BLOCKING : CU_STREAM_DEFAULT, options.priority);
  std::shared_ptr<CUstream_st> owner(stream, [context](CUstream owned) {
    runtime::release_in(context, [owned](const toolkit::Driver& driver) { driver.cuStreamDestroy.attempt(owned); });
  });
  state_ = std::make_shared<detail::StreamState>(context, std::move(owner), options.tracking);
}

Stream Stream::borrow(CUstream handle, Tracking tracking) {
  CUcontext owner = nullptr;
  const bool is_default = handle == nullptr || handle == CU_STREAM_LEGACY || handle == CU_STREAM_PER_THREAD;
  if (!is_default) toolkit::Driver::get().cuStreamGetCtx(handle, &owner);
  return Stream(std::make_shared<detail::StreamState>(is_default ? Context::current() : Context::borrow(owner),
                                                      std::shared_ptr<CUstream_st>(std::shared_ptr<void>(), handle),
                                                      tracking));
}

CUstream Stream::handle() const { return state_->handle.get(); }
const Context& Stream::context() const { return state_->context; }

void Stream::fill(const DeviceMemory& memory, unsigned char byte) const {
  if (memory.size() == 0) return;
  const CurrentContext driver(context());
  driver->cuMemsetD8Async(memory.handle(), byte, memory.size(), handle());
  state_->count(1);
}

void Stream::copy(const DeviceMemory& destination, const DeviceMemory& source) const {
  if (!has_bytes_to_copy(destination.size(), source.size())) return;
  const CurrentContext driver(context());
  driver->cuMemcpyDtoDAsync(destination.handle(), source.handle(), source.size(), handle());
  state_->count(1);
}

void Stream::upload(const DeviceMemory& destination, const PinnedMemory& source) const {
  if (!has_bytes_to_copy(destination.size(), source.size())) return;
  const CurrentContext driver(context());
  driver->cuMemcpyHtoDAsync(destination.handle(), source.handle(), source.size(), handle());
  state_->count(1);
}

void Stream::download(const PinnedMemory& destination, const DeviceMemory& source) const {
  if (!has_bytes_to_copy(destination.size(), source.size())) return;
  const CurrentContext driver(context());
  driver->cuMemcpyDtoHAsync(destination.handle(), source.handle(), source.size(), handle());
  state_->count(1);
}

void Stream::record(const Event& event) const {
  const CurrentContext driver(context());
  driver->cuEventRecord(event.handle(), handle());
  state_->count(1);  // One event was seen to take no slot, but events in a row are not known to be free.
}

void Stream::wait(const Event& event) const {
  const CurrentContext driver(context());
  driver->cuStreamWaitEvent(handle(), event.handle(), 0);
  state_->count(1);
}

void Stream::synchronize() const { CurrentContext(context())->cuStreamSynchronize(handle()); }

void Stream::account(uint64_t operations, size_t parameter_bytes_each) const {
  const CurrentContext current(context());
  state_->count(runtime::QueueLoad::of(operations, parameter_bytes_each));
}

QueueState Stream::queue(std::optional<size_t> parameter_bytes) const {
  const CurrentContext current(context());
  runtime::QueueTracker& tracker = state_->required_tracker();
  return state_->measured_queues().state_of(tracker, parameter_bytes.value_or(tracker.last_parameter_bytes()));
}

bool Stream::wait_below(uint64_t depth, std::optional<std::chrono::nanoseconds> timeout) const {
  using std::chrono::microseconds;
  runtime::QueueTracker& tracker = state_->required_tracker();
  if (depth == 0) throw Error(ErrorKind::usage, "no queue is ever below 0; wait_below(1) waits until it is empty");
  const CurrentContext current(context());
  const auto start = std::chrono::steady_clock::now();
  for (microseconds pause(5); tracker.poll().pending().slots >= depth; pause = std::min(2 * pause, microseconds(200))) {
    if (state_->is_capturing()) throw Error(ErrorKind::usage, "cannot wait for a stream while it is being captured");
    if (timeout && std::chrono::steady_clock::now() - start >= *timeout) return false;
    std::this_thread::sleep_for(pause);
  }
  return true;
}

}  // namespace whittle

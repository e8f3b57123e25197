#include "runtime/stream_state.hpp"

#include <map>

#include "runtime/event_markers.hpp"

namespace whittle::detail {

StreamState::StreamState(const Context& its_context, std::shared_ptr<CUstream_st> its_handle, Tracking tracking)
    : context(its_context),
      handle(std::move(its_handle)),
      tracking_(tracking),
      is_tracked_per_thread_(tracking != Tracking::off && handle.get() == CU_STREAM_PER_THREAD) {
  if (tracking != Tracking::off && !is_tracked_per_thread_) tracker_ = make_tracker();
}

StreamState::~StreamState() {
  if (!unfreed_.empty()) runtime::release_in(context, [this](const toolkit::Driver& /*driver*/) { finish_frees(); });
}

std::shared_ptr<runtime::QueueTracker> StreamState::make_tracker() const {
  auto tracker = std::make_shared<runtime::QueueTracker>(runtime::event_markers(context, handle),
                                                         tracking_ == Tracking::exact ? 1 : kSampleInterval);
  context.state().queues.add(tracker);
  return tracker;
}

runtime::QueueTracker& StreamState::tracker_of_this_thread() {
  thread_local std::map<std::weak_ptr<StreamState>, std::shared_ptr<runtime::QueueTracker>, std::owner_less<>> trackers;
  if (const auto known = trackers.find(weak_from_this()); known != trackers.end()) return *known->second;
  std::erase_if(trackers, [](const auto& entry) { return entry.first.expired(); });
  return *trackers.emplace(weak_from_this(), make_tracker()).first->second;
}

runtime::QueueTracker& StreamState::required_tracker() {
  if (runtime::QueueTracker* known = tracker()) return *known;
  throw Error(ErrorKind::usage, "this stream was made with Tracking::off, so it does not know its queue");
}

runtime::QueueGroup& StreamState::measured_queues() {
  required_tracker();
  context.state().queues.learn_capacity([this] { return QueueCapacity::of(context); });
  return context.state().queues;
}

void StreamState::count(const runtime::QueueLoad& load) {
  runtime::QueueTracker* known = tracker();
  if (known != nullptr && !is_capturing()) known->add(load);
}

void StreamState::free_after_capture(CUdeviceptr address) {
  const std::lock_guard lock(unfreed_mutex_);
  unfreed_.push_back(address);
}

void StreamState::finish_frees() noexcept {
  const std::lock_guard lock(unfreed_mutex_);
  if (unfreed_.empty() || is_capturing()) return;
  for (const CUdeviceptr address : unfreed_) context.state().driver.cuMemFreeAsync.attempt(address, handle.get());
  unfreed_.clear();
}

}  // namespace whittle::detail

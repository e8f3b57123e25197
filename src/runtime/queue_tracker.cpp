#include "runtime/queue_tracker.hpp"

#include <algorithm>

namespace whittle::runtime {

void QueueTracker::add(const QueueLoad& load) {
  std::unique_lock lock(mutex_);
  counts_.submitted += load;
  if (counts_.submitted.slots >= next_mark_) mark(lock);
}

void QueueTracker::add_launch(uint64_t operations, uint64_t parameter_bytes) {
  std::unique_lock lock(mutex_);
  if (operations != load_of_last_launch_.slots || parameter_bytes != last_parameter_bytes_) {
    load_of_last_launch_ = QueueLoad::of(operations, parameter_bytes);
    last_parameter_bytes_ = parameter_bytes;
  }
  counts_.submitted += load_of_last_launch_;
  if (counts_.submitted.slots >= next_mark_) mark(lock);
}

void QueueTracker::mark(std::unique_lock<std::mutex>& lock) {
  next_mark_ = counts_.submitted.slots + interval_;
  if (stream_->is_capturing()) return;
  if (spares_.empty() && markers_.size() >= markers_before_poll_) {
    // The markers are polled only each time that their list doubles, which keeps the cost for each launch near nothing.
    constexpr size_t kFewestMarkers = 64;
    retire_passed();
    markers_before_poll_ = std::max(2 * markers_.size(), kFewestMarkers);
  }
  Marker marker{spares_.empty() ? nullptr : spares_.back(), counts_.submitted};
  if (!spares_.empty()) spares_.pop_back();
  lock.unlock();
  marker.event = stream_->record(marker.event);
  lock.lock();
  markers_.push_back(marker);
}

void QueueTracker::retire_passed() {
  if (markers_.empty() || !stream_->has_passed(markers_.front().event)) return;
  const auto has_passed = [this](const Marker& marker) { return stream_->has_passed(marker.event); };
  const auto end = std::partition_point(markers_.begin() + 1, markers_.end(), has_passed);
  // Threads may have queued their markers out of order, so only the one that was seen to pass is believed.
  const QueueLoad passed = std::prev(end)->covers;
  if (passed.slots > counts_.completed.slots) counts_.completed = passed;
  for (auto marker = markers_.begin(); marker != end; ++marker) spares_.push_back(marker->event);
  markers_.erase(markers_.begin(), end);
}

QueueTracker::Counts QueueTracker::counts() {
  const std::lock_guard lock(mutex_);
  return counts_;
}

QueueTracker::Counts QueueTracker::poll() {
  const std::lock_guard lock(mutex_);
  if (counts_.pending().slots == 0 || stream_->is_capturing()) return counts_;
  retire_passed();
  if (markers_.empty() && counts_.pending().slots != 0 && stream_->is_idle()) counts_.completed = counts_.submitted;
  return counts_;
}

void QueueGroup::add(const std::shared_ptr<QueueTracker>& tracker) {
  const std::lock_guard lock(mutex_);
  std::erase_if(trackers_, [](const auto& known) { return known.expired(); });
  trackers_.push_back(tracker);
}

QueueLoad QueueGroup::load_around(const QueueTracker& tracker, const QueueTracker::Counts& own, bool polls) {
  QueueLoad load = own.pending();
  const std::lock_guard lock(mutex_);
  const auto alive = std::ranges::count_if(trackers_, [](const auto& known) { return !known.expired(); });
  if (static_cast<uint64_t>(alive) <= model_->channels()) return load;
  // The driver does not say which streams share a channel, so any of them may.
  for (const auto& known : trackers_) {
    const std::shared_ptr<QueueTracker> other = known.lock();
    if (other && other.get() != &tracker) load += (polls ? other->poll() : other->counts()).pending();
  }
  return load;
}

QueueState QueueGroup::state_of(QueueTracker& tracker, uint64_t parameter_bytes) {
  const QueueTracker::Counts counts = tracker.poll();
  return {.submitted = counts.submitted.slots,
          .completed = counts.completed.slots,
          .pending = counts.pending().slots,
          .capacity = model_->room({}, counts.completed, parameter_bytes),
          .free = model_->room(load_around(tracker, counts, true), counts.completed, parameter_bytes)};
}

}  // namespace whittle::runtime

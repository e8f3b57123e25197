#pragma once

#include <cuda.h>

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/capacity_model.hpp"

namespace whittle::runtime {

/// A tracker reaches its stream through this. The driver is one implementation, and the tests' simulated queue the
/// other.
class StreamMarkers {
 public:
  StreamMarkers() = default;
  StreamMarkers(const StreamMarkers&) = delete;
  StreamMarkers& operator=(const StreamMarkers&) = delete;
  virtual ~StreamMarkers() = default;

  /// Puts a marker after all that was submitted. `spare` is one that is no longer needed, or null.
  virtual CUevent record(CUevent spare) = 0;
  virtual bool has_passed(CUevent marker) = 0;
  virtual bool is_idle() = 0;
  /// While the stream is being captured, nothing may be recorded or queried.
  virtual bool is_capturing() = 0;
};

/// Counts what enters a stream, and learns from markers what has left it. No lock is held while work is submitted,
/// so a thread that blocks in the driver holds up nobody here.
class QueueTracker {
 public:
  QueueTracker(std::unique_ptr<StreamMarkers> stream, uint64_t interval)
      : stream_(std::move(stream)), interval_(interval) {}

  struct Counts {
    QueueLoad submitted;
    QueueLoad completed;

    QueueLoad pending() const { return submitted - completed; }
  };

  /// Counts operations that the driver has accepted.
  void add(const QueueLoad& load);
  void add_launch(uint64_t operations, uint64_t parameter_bytes);
  uint64_t last_parameter_bytes() const { return last_parameter_bytes_; }
  /// Returns the counts as of the last poll. No more than that can really be pending.
  Counts counts();
  Counts poll();

 private:
  struct Marker {
    CUevent event;
    QueueLoad covers;
  };

  [[gnu::noinline]] void mark(std::unique_lock<std::mutex>& lock);
  void retire_passed();

  std::unique_ptr<StreamMarkers> stream_;
  const uint64_t interval_;
  std::atomic<uint64_t> last_parameter_bytes_ = 0;
  std::mutex mutex_;
  Counts counts_;
  QueueLoad load_of_last_launch_;  ///< Most launches are like the last, and this takes a division to work out.
  uint64_t next_mark_ = interval_;
  size_t markers_before_poll_ = 0;
  std::deque<Marker> markers_;
  std::vector<CUevent> spares_;
};

/// The tracked streams of one context, which share the driver's channels.
class QueueGroup {
 public:
  void add(const std::shared_ptr<QueueTracker>& tracker);
  /// Calls `measure` for a QueueCapacity, unless that was done before. The two calls below need it.
  template <class Measure>
  void learn_capacity(const Measure& measure) {
    std::call_once(capacity_learned_, [&] { model_ = std::make_unique<QueueModel>(measure()); });
  }
  /// This polls the tracker first.
  QueueState state_of(QueueTracker& tracker, uint64_t parameter_bytes);

  /// Calls `submit` only if one launch is sure not to block. Such calls take turns, so no two take the last slot.
  template <class Submit>
  bool submit_if_free(QueueTracker& tracker, uint64_t parameter_bytes, const Submit& submit) {
    const std::lock_guard lock(turn_);
    const auto has_room = [&](bool polls) {
      const QueueTracker::Counts counts = polls ? tracker.poll() : tracker.counts();
      return model_->room(load_around(tracker, counts, polls), counts.completed, parameter_bytes) > 0;
    };
    if (!has_room(false) && !has_room(true)) return false;
    submit();
    return true;
  }

 private:
  QueueLoad load_around(const QueueTracker& tracker, const QueueTracker::Counts& own, bool polls);

  std::once_flag capacity_learned_;
  std::unique_ptr<const QueueModel> model_;
  std::mutex turn_;
  std::mutex mutex_;
  std::vector<std::weak_ptr<QueueTracker>> trackers_;
};

}  // namespace whittle::runtime

#pragma once

#include <mutex>
#include <string_view>
#include <thread>
#include <vector>

#include "support/stopwatch.hpp"
#include "whittle/report.hpp"

namespace whittle {

/// Collects the phases of one compile, from any thread.
class Timeline {
 public:
  double now() const { return stopwatch_.seconds(); }

  void add(std::string_view name, double start, double seconds) {
    const std::lock_guard lock(mutex_);
    phases_.push_back({std::string(name), start, seconds, std::this_thread::get_id() != owner_});
  }

  /// Adds the phases of work that another process began at `start`.
  void add_all(std::vector<Phase> phases, double start) {
    const std::lock_guard lock(mutex_);
    for (Phase& phase : phases) phases_.emplace_back(std::move(phase)).start += start;
  }

  /// Returns what `work` returns, and records its time even if it throws.
  template <class Work>
  decltype(auto) measure(std::string_view name, const Work& work) {
    const Span span{*this, name, now()};
    return work();
  }

  std::vector<Phase> take() {
    const std::lock_guard lock(mutex_);
    return std::move(phases_);
  }

 private:
  struct Span {  // NOLINT(*-special-member-functions): lives in measure() alone
    Timeline& timeline;
    std::string_view name;
    double start;
    ~Span() { timeline.add(name, start, timeline.now() - start); }
  };

  Stopwatch stopwatch_;
  std::thread::id owner_ = std::this_thread::get_id();
  std::mutex mutex_;
  std::vector<Phase> phases_;
};

}  // namespace whittle

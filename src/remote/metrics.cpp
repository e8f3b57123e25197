#include "remote/metrics.hpp"

#include "support/text.hpp"

namespace whittle::remote {

void Metrics::count_response(unsigned status) {
  const std::lock_guard lock(mutex_);
  ++responses_[status];
}

void Metrics::count_result(CacheOutcome outcome, double seconds) {
  const std::lock_guard lock(mutex_);
  ++results_.at(static_cast<size_t>(outcome));
  microseconds_ += static_cast<uint64_t>(seconds * 1e6);
  for (size_t i = 0; i < kBounds.size(); ++i) {
    if (seconds <= parse_number<double>(kBounds[i]).value_or(seconds)) ++up_to_bound_[i];
  }
}

void Metrics::count_joined() {
  const std::lock_guard lock(mutex_);
  ++joined_;
}

std::string Metrics::text(const Levels& levels) const {
  std::string text;
  std::string name;
  const auto begin = [&](std::string_view metric, std::string_view type, std::string_view help) {
    name = concat("whittle_", metric);
    text += concat("# HELP ", name, " ", help, "\n# TYPE ", name, " ", type, "\n");
  };
  const auto add = [&](std::string_view suffix, const auto& value) { text += concat(name, suffix, " ", value, "\n"); };
  const std::lock_guard lock(mutex_);
  begin("responses_total", "counter", "Responses, by HTTP status.");
  for (const auto& [status, count] : responses_) add(concat("{status=\"", status, "\"}"), count);
  begin("results_total", "counter", "Results, by the layer that they came from. A miss is a compile.");
  for (size_t i = 0; i < results_.size(); ++i)
    add(concat("{cache=\"", to_string(static_cast<CacheOutcome>(i)), "\"}"), results_[i]);
  begin("joined_total", "counter", "Requests that took the outcome of an equal one in flight.");
  add("", joined_);
  begin("result_seconds", "histogram", "Time to a result, with the wait in the queue.");
  for (size_t i = 0; i < kBounds.size(); ++i) add(concat("_bucket{le=\"", kBounds[i], "\"}"), up_to_bound_[i]);
  add("_sum", concat(microseconds_, "e-6"));
  add("_count", up_to_bound_.back());
  begin("in_flight", "gauge", "Distinct requests that are being compiled or wait for a worker.");
  add("", levels.in_flight);
  begin("in_flight_limit", "gauge", "Past this, the answer is 429.");
  add("", levels.capacity);
  begin("workers", "gauge", "The size of the pool.");
  add("", levels.workers);
  begin("worker_starts_total", "counter", "Worker processes started, replacements included.");
  add("", levels.workers_started);
  return text;
}

}  // namespace whittle::remote

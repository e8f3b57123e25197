#include "tune/strategy.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace whittle::tuner {
namespace {

class ExhaustiveStrategy final : public Strategy {
 public:
  size_t propose() override { return next_++; }
  void observe(double /*seconds*/) override {}
  size_t lookahead() const override { return 256; }

 private:
  size_t next_ = 0;
};

/// These two bound the model's cost, which is their product for each proposal. Further variants come in random order.
constexpr size_t kMostCandidates = 16384;
constexpr size_t kMostModelledTrials = 256;

double dot(const std::vector<double>& left, const std::vector<double>& right, size_t count) {
  return std::inner_product(left.data(), left.data() + count, right.data(), 0.0);
}

/// Places a sweep's values between 0 and 1 by their rank. Values that are not all integers have no order, and no
/// places.
std::vector<double> places_of(const Sweep& sweep) {
  std::vector<int64_t> numbers;
  for (const SweepValue& value : sweep.values) {
    const std::optional<int64_t> number = integer_in(value.text);
    if (!number) return {};
    numbers.push_back(*number);
  }
  std::vector<int64_t> sorted = numbers;
  std::ranges::sort(sorted);
  std::vector<double> places;
  places.reserve(numbers.size());
  for (const int64_t number : numbers) {
    places.push_back(static_cast<double>(std::ranges::lower_bound(sorted, number) - sorted.begin()) /
                     static_cast<double>(std::max<size_t>(sorted.size() - 1, 1)));
  }
  return places;
}

class GuidedStrategy final : public Strategy {
 public:
  GuidedStrategy(const Space& space, size_t budget)
      : lookahead_(std::clamp<size_t>(budget / 8, 1, 16)), order_(space.size()) {
    std::iota(order_.begin(), order_.end(), size_t{0});
    // This shuffle is the same with every standard library, and keeps position 0 in front.
    std::mt19937_64 random(space.size());
    for (size_t i = order_.size(); i > 2; --i) std::swap(order_[i - 1], order_[1 + random() % (i - 1)]);
    for (const Sweep& sweep : space.sweeps()) places_.push_back(places_of(sweep));
    candidates_.resize(std::min(order_.size(), kMostCandidates));
    for (size_t i = 0; i < candidates_.size(); ++i) candidates_[i].choices = space.choices_at(order_[i]);
  }

  size_t propose() override {
    if (proposed_ >= candidates_.size()) return order_.at(proposed_++);
    const size_t chosen = most_promising();
    candidates_[chosen].is_proposed = true;
    if (proposed_++ < kMostModelledTrials) add_to_model(chosen);
    return order_[chosen];
  }

  void observe(double seconds) override {
    if (times_.size() == modelled_.size()) return;
    times_.push_back(seconds > 0 ? seconds : HUGE_VAL);
    // Ranks stand in for the times, so that neither a failure nor a very slow variant distorts the fit.
    const size_t count = times_.size();
    weights_.clear();
    for (size_t i = 0; i < count; ++i) {
      const auto faster = std::ranges::count_if(times_, [&](double time) { return time < times_[i]; });
      const auto equal = std::ranges::count(times_, times_[i]);
      const double rank = (static_cast<double>(faster) + static_cast<double>(equal) / 2) / static_cast<double>(count);
      const std::vector<double>& row = candidates_[modelled_[i]].row;
      weights_.push_back((std::log(rank) + 1 - dot(row, weights_, i)) / row[i]);
    }
    for (Candidate& candidate : candidates_) candidate.mean = dot(candidate.row, weights_, count);
  }

  size_t lookahead() const override { return lookahead_; }

 private:
  struct Candidate {
    std::vector<size_t> choices;
    /// This is its row of the Cholesky factor of the covariances, with one element for each modelled proposal.
    std::vector<double> row;
    double mean = 0;
    double variance = 1;
    bool is_proposed = false;
  };

  double covariance(const Candidate& left, const Candidate& right) const {
    double distance = 0;
    for (size_t i = 0; i < places_.size(); ++i) {
      if (left.choices[i] == right.choices[i]) continue;
      distance +=
          places_[i].empty()
              ? 1
              : kAnyChange + (1 - kAnyChange) * std::abs(places_[i][left.choices[i]] - places_[i][right.choices[i]]);
    }
    return std::exp(-kDecay * distance / static_cast<double>(places_.size()));
  }

  size_t most_promising() const {
    const auto optimistic_time = [](const Candidate& candidate) {
      return candidate.is_proposed ? HUGE_VAL
                                   : candidate.mean - kOptimism * std::sqrt(std::max(candidate.variance, 0.0));
    };
    return static_cast<size_t>(std::ranges::min_element(candidates_, {}, optimistic_time) - candidates_.begin());
  }

  /// The variances do not depend on the times, so a proposal steers the next away from itself before it is measured.
  void add_to_model(size_t chosen) {
    const Candidate pivot = candidates_[chosen];
    const double diagonal = std::sqrt(std::max(pivot.variance, 0.0) + kNoise);
    for (Candidate& candidate : candidates_) {
      const double element =
          (covariance(candidate, pivot) - dot(candidate.row, pivot.row, modelled_.size())) / diagonal;
      candidate.row.push_back(element);
      candidate.variance -= element * element;
    }
    candidates_[chosen].row.back() = diagonal;
    modelled_.push_back(chosen);
  }

  static constexpr double kDecay = 3;  ///< Two variants that differ in every way correlate by e to the minus this.
  static constexpr double kAnyChange = 0.3;  ///< Even neighbouring values may be far apart in time.
  static constexpr double kOptimism = 1;
  static constexpr double kNoise = 0.05;

  const size_t lookahead_;
  std::vector<size_t> order_;
  std::vector<std::vector<double>> places_;
  std::vector<Candidate> candidates_;
  size_t proposed_ = 0;
  std::vector<size_t> modelled_;
  std::vector<double> times_;
  std::vector<double> weights_;
};

}  // namespace

std::unique_ptr<Strategy> exhaustive_strategy() { return std::make_unique<ExhaustiveStrategy>(); }

std::unique_ptr<Strategy> guided_strategy(const Space& space, size_t budget) {
  return std::make_unique<GuidedStrategy>(space, budget);
}

}  // namespace whittle::tuner

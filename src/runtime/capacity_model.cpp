#include "runtime/capacity_model.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

namespace whittle::runtime {
namespace {

constexpr uint64_t kWholeBuffer = uint64_t{1} << 30U;

QueueCapacity with_loss_of_wrapping(QueueCapacity capacity) {
  constexpr uint64_t kPercentLeft = 97;  // An H200 with driver 580 lost up to 2.4%.
  for (QueueCapacity::Sample& sample : capacity.samples) {
    const bool fills_buffer = sample.launches < capacity.samples[0].launches;
    if (fills_buffer) sample.launches = sample.launches * kPercentLeft / 100;
  }
  return capacity;
}

}  // namespace

QueueLoad QueueLoad::of(uint64_t operations, uint64_t parameter_bytes) {
  // The driver rounds sizes up, so one between two samples may cost as much as the next multiple of this.
  constexpr uint64_t kRounding = 256;
  const uint64_t bytes = parameter_bytes + kRounding;
  QueueLoad load{.slots = operations};
  const auto upper =
      static_cast<size_t>(std::ranges::lower_bound(kProbedSizes, parameter_bytes) - kProbedSizes.begin());
  if (upper == kProbedSizes.size()) {
    load.launches.back() = operations * (kOneLaunch * bytes / kProbedSizes.back() + 1);
  } else if (upper == 0 || bytes >= kProbedSizes.at(upper)) {
    load.launches.at(upper) = operations * kOneLaunch;
  } else {
    const uint64_t gap = kProbedSizes.at(upper) - kProbedSizes.at(upper - 1);
    const uint64_t lower_part = kOneLaunch * (kProbedSizes.at(upper) - bytes) / gap;
    load.launches.at(upper - 1) = operations * lower_part;
    load.launches.at(upper) = operations * (kOneLaunch - lower_part);
  }
  return load;
}

QueueLoad& QueueLoad::operator+=(const QueueLoad& other) {
  slots += other.slots;
  graph_nodes += other.graph_nodes;
  std::ranges::transform(launches, other.launches, launches.begin(), std::plus());
  return *this;
}

QueueLoad QueueLoad::operator-(const QueueLoad& other) const {
  QueueLoad difference{.slots = slots - other.slots, .graph_nodes = graph_nodes - other.graph_nodes};
  std::ranges::transform(launches, other.launches, difference.launches.begin(), std::minus());
  return difference;
}

CapacityModel::CapacityModel(const QueueCapacity& measured)
    : slots_(measured.samples.at(0).launches),
      channels_(measured.channels),
      graph_nodes_(std::max(measured.graph_nodes, slots_)) {
  // Where the slots ran out first, this share is more than the true one, which errs on the safe side.
  uint64_t share = 0;
  for (size_t i = 0; i < shares_.size(); ++i) {
    // A device that cannot launch with the largest size has no sample of it.
    const QueueCapacity::Sample& sample = measured.samples[std::min(i, measured.samples.size() - 1)];
    shares_.at(i) = share = std::max(share, kWholeBuffer / std::max<uint64_t>(sample.launches, 1));
  }
}

uint64_t CapacityModel::buffer_of(const QueueLoad& load) const {
  return std::inner_product(shares_.begin(), shares_.end(), load.launches.begin(), uint64_t{0}) /
             QueueLoad::kOneLaunch +
         load.graph_nodes * kWholeBuffer / graph_nodes_;
}

uint64_t CapacityModel::room(const QueueLoad& pending, uint64_t parameter_bytes) const {
  if (pending.slots >= slots_ || buffer_of(pending) >= kWholeBuffer) return 0;
  return std::min(slots_ - pending.slots,
                  (kWholeBuffer - buffer_of(pending)) / buffer_of(QueueLoad::of(1, parameter_bytes)));
}

QueueModel::QueueModel(const QueueCapacity& measured)
    : unwrapped_(measured), wrapped_(with_loss_of_wrapping(measured)) {}

uint64_t QueueModel::room(const QueueLoad& pending, const QueueLoad& completed, uint64_t parameter_bytes) const {
  QueueLoad all = pending;
  return std::max(unwrapped_.room(all += completed, parameter_bytes), wrapped_.room(pending, parameter_bytes));
}

}  // namespace whittle::runtime

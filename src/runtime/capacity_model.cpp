#include "runtime/capacity_model.hpp"

#include <algorithm>

namespace whittle::runtime {

CapacityModel::CapacityModel(const QueueCapacity& measured)
    : slots_(measured.samples.at(0).launches), channels_(measured.channels) {
  // Where the slots ran out first, this share is more than the true one, which errs on the safe side.
  for (const QueueCapacity::Sample& sample : measured.samples) {
    const uint64_t share = QueueLoad::kWholeBuffer / std::max<uint64_t>(sample.launches, 1);
    points_.push_back({sample.parameter_bytes, std::max(share, points_.empty() ? 0 : points_.back().share)});
  }
}

uint64_t CapacityModel::share_of(uint64_t parameter_bytes) const {
  // The driver rounds sizes up, so one between two samples may cost as much as the next multiple of this.
  constexpr uint64_t kRounding = 256;
  for (size_t i = 0; i < points_.size(); ++i) {
    const Point& upper = points_[i];
    if (parameter_bytes > upper.bytes) continue;
    const uint64_t bytes = parameter_bytes + kRounding;
    if (i == 0 || bytes >= upper.bytes) return upper.share;
    const Point& lower = points_[i - 1];
    return lower.share + (upper.share - lower.share) * (bytes - lower.bytes) / (upper.bytes - lower.bytes);
  }
  return points_.back().share * (parameter_bytes + kRounding) / std::max<uint64_t>(points_.back().bytes, kRounding);
}

uint64_t CapacityModel::room(const QueueLoad& pending, uint64_t parameter_bytes) const {
  if (pending.slots >= slots_ || pending.buffer >= QueueLoad::kWholeBuffer) return 0;
  return std::min(slots_ - pending.slots, (QueueLoad::kWholeBuffer - pending.buffer) / share_of(parameter_bytes));
}

}  // namespace whittle::runtime

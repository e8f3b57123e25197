#pragma once

#include <algorithm>
#include <vector>

namespace whittle {

/// Returns the value below which this share of the samples lies. There must be at least one sample.
inline double quantile(std::vector<double> samples, double share) {
  std::ranges::sort(samples);
  const double place = share * static_cast<double>(samples.size() - 1);
  const auto below = static_cast<size_t>(place);
  const double next = samples[std::min(below + 1, samples.size() - 1)];
  return samples[below] + (next - samples[below]) * (place - static_cast<double>(below));
}

inline double median(std::vector<double> samples) { return quantile(std::move(samples), 0.5); }

}  // namespace whittle

#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace whittle::slice {

/// Holds a list of numbers for each small key, in two flat arrays.
class ListIndex {
 public:
  /// `for_each_pair(add)` calls `add(key, value)` for every pair. It runs twice: to count, then to fill.
  template <class ForEachPair>
  ListIndex(size_t keys, const ForEachPair& for_each_pair) : starts_(keys + 2) {
    for_each_pair([this](uint32_t key, uint32_t /*value*/) { ++starts_[key + 2]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    values_.resize(starts_.back());
    for_each_pair([this](uint32_t key, uint32_t value) { values_[starts_[key + 1]++] = value; });
  }

  std::span<const uint32_t> operator[](uint32_t key) const {
    return std::span(values_).subspan(starts_[key], starts_[key + 1] - starts_[key]);
  }

 private:
  std::vector<uint32_t> starts_;
  std::vector<uint32_t> values_;
};

}  // namespace whittle::slice

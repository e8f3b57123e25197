#include "image/suggestions.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "support/text.hpp"

namespace whittle::image {
namespace {

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (c == b[j - 1] ? 0 : 1)}));
    }
  }
  return row.back();
}

}  // namespace

std::string suggest(std::string_view wanted, std::vector<std::string> known, size_t most) {
  constexpr size_t kLongestCompared = 256;
  std::vector<std::pair<size_t, std::string>> ranked;
  for (std::string& name : known) {
    const size_t distance = edit_distance(wanted.substr(0, kLongestCompared), name.substr(0, kLongestCompared));
    ranked.emplace_back(distance, std::move(name));
  }
  std::ranges::sort(ranked);
  ranked.erase(std::unique(ranked.begin(), ranked.end()), ranked.end());
  known.clear();
  for (size_t i = 0; i < std::min(ranked.size(), most); ++i) known.push_back("'" + ranked[i].second + "'");
  return concat("did you mean ", join(known, " or "), "?");
}

std::string suggest_kernel(std::string_view wanted, std::vector<std::string> known) {
  constexpr size_t kMostShown = 3;
  if (known.empty()) return "it has no kernel. A template kernel exists only once an instantiation is asked for";
  return suggest(wanted, std::move(known), kMostShown);
}

}  // namespace whittle::image

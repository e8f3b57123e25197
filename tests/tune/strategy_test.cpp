#include "tune/strategy.hpp"

#include <cmath>
#include <map>
#include <numeric>
#include <random>
#include <set>

#include "helpers.hpp"

namespace whittle::testing {
namespace {

/// Returns the recorded times by the variants' labels.
std::map<std::string, double> recorded_matmul_times() {
  std::map<std::string, double> times;
  const std::string text = read_file(source_path("tests/tune/matmul_times.txt"));
  for (const std::string_view line : split(trim(after(text, "\n")), '\n')) {
    const std::vector<std::string_view> words = split(line, ' ');
    times[concat("BLOCK_X=", words[0], " BLOCK_Y=", words[1], " WORK=", words[2], " DEPTH=", words[3])] =
        std::stod(std::string(words[4]));
  }
  return times;
}

/// Drives the strategy as a search does, and returns the positions that it tried.
std::vector<size_t> positions_tried(const tuner::Space& space, size_t budget,
                                    const std::function<double(size_t)>& time_at) {
  const std::unique_ptr<tuner::Strategy> strategy = tuner::guided_strategy(space, budget);
  std::vector<size_t> tried;
  for (size_t done = 0; done < budget; ++done) {
    while (tried.size() < std::min(done + strategy->lookahead(), budget)) tried.push_back(strategy->propose());
    strategy->observe(time_at(tried[done]));
  }
  return tried;
}

TEST(TunerStrategy, BeatsRandomOnARecordedSpace) {
  const std::map<std::string, double> times = recorded_matmul_times();
  ASSERT_EQ(times.size(), 256);
  TuneRequest request{
      .space = {
          {"BLOCK_X", {4, 8, 16, 32}}, {"BLOCK_Y", {4, 8, 16, 32}}, {"WORK", {1, 2, 4, 8}}, {"DEPTH", {4, 8, 16, 32}}}};
  std::mt19937 random(1);
  for (const size_t budget : {16UL, 32UL, 64UL}) {
    double guided = 0;
    double blind = 0;
    for (int run = 0; run < 20; ++run) {
      // Another order of the values gives the strategy another start.
      for (Sweep& sweep : request.space) std::ranges::shuffle(sweep.values, random);
      const tuner::Space space(request);
      const auto time_at = [&](size_t position) { return times.at(space.at(position).label()); };
      const auto best_of = [&](const std::vector<size_t>& positions) {
        double best = HUGE_VAL;
        for (const size_t position : positions) best = time_at(position) > 0 ? std::min(best, time_at(position)) : best;
        return best;
      };
      guided += best_of(positions_tried(space, budget, time_at));
      std::vector<size_t> shuffled(space.size());
      std::iota(shuffled.begin(), shuffled.end(), size_t{0});
      std::ranges::shuffle(shuffled, random);
      shuffled.resize(budget);
      blind += best_of(shuffled);
    }
    EXPECT_LT(guided, 0.97 * blind) << budget;
  }
}

TEST(TunerStrategy, ReachesEveryVariantOnceEvenIfAllFail) {
  const tuner::Space space(
      {.space = {{"A", {1, 2, 3, 4, 5, 6, 7}}, {"B", {"u", "v", "w", "x", "y", "z"}}, {"C", {1, 2, 3, 4, 5, 6, 7}}}});
  const std::vector<size_t> tried = positions_tried(space, space.size(), [](size_t /*position*/) { return 0.0; });
  EXPECT_EQ(tried[0], 0);
  EXPECT_EQ(std::set(tried.begin(), tried.end()).size(), space.size());
}

}  // namespace
}  // namespace whittle::testing

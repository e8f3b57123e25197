#include "table_bench.hpp"
#include "tune/output_checker.hpp"

namespace whittle::testing {
namespace {

class TunerSearch : public ::testing::Test {
 protected:
  /// Gives the variants N=1, N=2 and so on these behaviours.
  void behave(const std::vector<Behaviour>& behaviours) {
    search.request.space = {{"N"}};
    for (size_t i = 1; i <= behaviours.size(); ++i) search.request.space[0].values.emplace_back(i);
    search.behaviour = [behaviours](const Variant& variant) { return behaviours.at(variant.index()); };
  }

  ScratchFolder folder;
  TableSearch search{.cache = {.folder = folder / "cache"}, .behaviour = third_is_fastest};
};

TEST_F(TunerSearch, DropsClearLosersEarlyAndTimesTheFastestAgain) {
  behave({{1.05}, {9}, {1}, {1.3}, {1.15}});
  EXPECT_EQ(outcomes_of(search.run()), "finalist dropped finalist* dropped measured");
  EXPECT_EQ(search.launches,
            (std::map<std::string, int>{{"N=1", 12}, {"N=2", 2}, {"N=3", 12}, {"N=4", 4}, {"N=5", 6}}));
}

TEST_F(TunerSearch, TheFinalCorrectsALuckyTrial) {
  search.behaviour = [this](const Variant& v) -> Behaviour {
    if (v["N"] == 2) return {search.launches["N=2"] <= 6 ? 0.95 : 1.05};
    return {v["N"] == 1 ? 1.0 : 2.0};
  };
  EXPECT_EQ(outcomes_of(search.run()), "finalist* finalist dropped dropped");
}

TEST_F(TunerSearch, SkipsVariantsWithTheReason) {
  search.request.request.source = storing("N == 5 ? 1 : N", "static_assert(N != 2, \"not two\");");
  behave({{2}, {}, {.fits = false}, {.seconds = 1, .result = 7}, {}});
  const tuner::Winner winner = search.run();
  EXPECT_EQ(outcomes_of(winner), "finalist* compile_error unfit wrong duplicate");
  EXPECT_TRUE(has_text(winner.record.trials[1].reason, "not two"));
  EXPECT_EQ(winner.record.trials[2].reason, "too many registers");
  EXPECT_EQ(winner.record.trials[4].reason, "it is the same as N=1");
  EXPECT_FALSE(search.launches.contains("N=5"));
}

TEST_F(TunerSearch, TemplateArgumentsThatChangeOnlyTheNameAreDuplicates) {
  search.request.request.source =
      "template <int N> __global__ void k(int* out) { __shared__ int s[64]; s[*out] = N / 2; __syncthreads(); *out = "
      "s[1]; }";
  search.request.request.kernels = {"k<N>"};
  search.request.space = {{"N", {2, 3, 1000, 1001}}};
  EXPECT_EQ(outcomes_of(search.run()), "finalist* duplicate finalist duplicate");
}

TEST_F(TunerSearch, AVariantThatIsWrongOnlyNowAndThenDoesNotWin) {
  search.behaviour = [this](const Variant& v) {
    return Behaviour{static_cast<double>(v["N"]), v["N"] == 1 && search.launches["N=1"] == 9 ? 1 : 0};
  };
  EXPECT_EQ(outcomes_of(search.run()), "wrong finalist* dropped dropped");
  search.request.request.source += "// The next search must not give it another chance.\n";
  search.behaviour = [](const Variant& v) { return Behaviour{static_cast<double>(v["N"])}; };
  EXPECT_EQ(outcomes_of(search.run()), "wrong finalist* dropped dropped");
}

TEST_F(TunerSearch, WithoutAReferenceTheFirstVariantIsOne) {
  search.expected.reset();
  behave({{1, 5}, {2, 5}, {0.5, 6}});
  EXPECT_EQ(outcomes_of(search.run()), "finalist* dropped wrong");
}

TEST_F(TunerSearch, AnEditThatBreaksTheFirstVariantIsFoundOut) {
  search.expected.reset();
  search.run();
  search.request.request.source = storing("N == 1 ? 100 : N");
  behave({{0.5, 7}, {2}, {1}, {2}});
  EXPECT_TRUE(fails_with(ErrorKind::usage, "most variants disagree with N=1", [&] { search.run(); }));
}

TEST_F(TunerSearch, DuplicatesCountAgainstTheFirstVariantToo) {
  search.expected.reset();
  search.request.request.source = storing("N == 1");
  behave({{.result = 7}, {}, {}});
  EXPECT_TRUE(fails_with(ErrorKind::usage, "most variants disagree with N=1", [&] { search.run(); }));
}

TEST_F(TunerSearch, TwoKernelsOfOneImageAreTunedApart) {
  search.request.request.source += "__global__ void other() {}";
  search.request.request.header_mode = HeaderMode::stock;
  search.request.request.kernels = {"probe"};
  search.run();
  search.request.request.kernels = {"other"};
  behave({{1}, {2}, {2}, {2}});
  EXPECT_EQ(outcomes_of(search.run()), "finalist* dropped dropped dropped");
}

TEST_F(TunerSearch, SaysWhyNothingCanWin) {
  behave({{.result = 1}, {.fits = false}});
  EXPECT_TRUE(fails_with(ErrorKind::compile, "N=1: wrong: it differs\n  N=2: unfit", [&] { search.run(); }));
  search.request.request.source = storing("typo");
  EXPECT_THROW(search.run(), CompileError);
}

TEST_F(TunerSearch, AVariantThatCostsTheContextIsNamedAndThenSkipped) {
  behave({{3}, {.loses_device = ErrorKind::driver}, {.loses_device = ErrorKind::aborted}, {1}});
  EXPECT_TRUE(fails_with(ErrorKind::driver, "the variant N=2", [&] { search.run(); }));
  EXPECT_TRUE(fails_with(ErrorKind::aborted, "the variant N=3", [&] { search.run(); }));
  EXPECT_EQ(outcomes_of(search.run()), "measured fault hang finalist*");
  EXPECT_EQ(search.launches.size(), 1);
}

TEST_F(TunerSearch, AHangGetsAnotherChanceWithALongerTimeOut) {
  behave({{.loses_device = ErrorKind::aborted}, {2}});
  EXPECT_THROW(search.run(), Error);
  EXPECT_EQ(outcomes_of(search.run()), "hang finalist*");
  behave({{1}, {2}});
  search.request.launch_timeout *= 2;
  EXPECT_EQ(outcomes_of(search.run()), "finalist* measured");
}

TEST_F(TunerSearch, AnInterruptedSearchResumes) {
  search.request.progress = [](const Trial& /*trial*/, size_t done, size_t total) {
    if (done == 2) throw Error(ErrorKind::aborted, concat("stopped at 2 of ", total));
  };
  EXPECT_TRUE(fails_with(ErrorKind::aborted, "2 of 4", [&] { search.run(); }));
  search.request.progress = {};
  EXPECT_EQ(outcomes_of(search.run()), "measured measured finalist* dropped");
  EXPECT_FALSE(search.launches.contains("N=1") || search.launches.contains("N=2"));
}

TEST_F(TunerSearch, TheWinnerIsStoredUnderTheCodeTheGpuAndTheProblem) {
  const std::string header = write_file(folder / "factor.h", "#define FACTOR 2\n");
  search.request.request.source = storing("N * FACTOR", "#include <factor.h>");
  search.request.request.include_dirs = {folder.path()};
  const auto is_measured = [this] {
    const tuner::Winner winner = search.run();
    EXPECT_EQ(winner.request.defines, std::vector<std::string>{"N=3"});
    return !search.launches.empty();
  };
  const std::vector<std::function<void()>> changes{[] {},
                                                   [&] { search.device = "another table"; },
                                                   [&] { search.request.problem = "n=2"; },
                                                   [&] { search.request.flush_l2 = true; },
                                                   [&] { write_file(header, "#define FACTOR 70\n"); },
                                                   [&] { search.request.space[0].values.emplace_back(5); }};
  for (const auto& change : changes) {
    change();
    EXPECT_TRUE(is_measured()) << &change - changes.data();
    EXPECT_TRUE(search.run().was_stored);
    EXPECT_TRUE(search.launches.empty());
  }
  search.request.request.source += "// A comment changes no code.\n";
  EXPECT_FALSE(is_measured());
  search.request.retune = true;
  EXPECT_TRUE(is_measured());
}

TEST_F(TunerSearch, AWinnerServesOnlyASearchThatIsNoMoreThorough) {
  search.request.max_variants = 2;
  EXPECT_EQ(search.run().record.trials.size(), 2);
  search.request.max_variants = 1;
  EXPECT_TRUE(search.run().was_stored);
  search.request.max_variants = 0;
  EXPECT_EQ(search.run().record.trials.size(), 4);
  search.request.max_time = std::chrono::milliseconds(1);
  EXPECT_TRUE(search.run().was_stored);
}

TEST_F(TunerSearch, ATimeLimitEndsTheSearchOnceAVariantHasRun) {
  behave({{.fits = false}, {}, {}, {}});
  search.request.max_time = std::chrono::milliseconds(1);
  EXPECT_EQ(outcomes_of(search.run()), "unfit finalist*");
  search.request.problem = "one that an earlier process began";
  search.earlier.variants = 3;
  EXPECT_EQ(search.run().record.trials.size(), 3);
}

TEST_F(TunerSearch, TheWinnerTravelsInABundle) {
  search.run();
  DiskCache(search.cache).export_bundle(folder / "bundle");
  search.cache.folder = folder / "elsewhere";
  DiskCache(search.cache).import_bundle(folder / "bundle");
  const tuner::Winner winner = search.run();
  EXPECT_TRUE(winner.was_stored);
  EXPECT_EQ(winner.image.report().cache, CacheOutcome::disk);
}

TEST(TunerRecords, KeepTheirFormat) {
  const tuner::WinnerRecord record{.winner = 1, .trials = {{7, TrialOutcome::hang, 0.5, "why"}}};
  EXPECT_EQ(Hasher().add(encode(record)).finish().hex(),
            "8d2757aea9f70ae64988cbec7416713a6f1e9a7982b6f6651a7c2fe4f2f17a22");
  EXPECT_EQ(tuner::problem_key({.problem = "n=1"}, "a GPU").hex(),
            "c0b6b9ba2224b7d99f504b6b6a5b4d91bce578071044e177144b4047176deae3");
}

TEST(TunerChecker, CompilesForTheOldestTarget) {
  const Image image = private_compiler().compile({.source = std::string(tuner::checker_source()), .arch = "sm_75"});
  EXPECT_EQ(image.log(), "");
  EXPECT_EQ(image.kernels().size(), 3);
}

}  // namespace
}  // namespace whittle::testing

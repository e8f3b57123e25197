#include <nlohmann/json.hpp>

#include "helpers.hpp"
#include "tune/space.hpp"
#include "whittle/expression.hpp"
#include "whittle/restarts.hpp"
#include "whittle/tune_report.hpp"

namespace whittle::testing {
namespace {

int64_t evaluate(std::string_view text) {
  const TuneRequest request{.space = {{"N", {12}}, {"REAL", {"float", "double"}}}};
  return cli::Expression::read(text, "--where", request.space).evaluate(tuner::Space(request).at(0));
}

TEST(TuneExpressions, FollowC) {
  EXPECT_EQ(evaluate("1 + 2 * N - -3"), 28);
  EXPECT_EQ(evaluate("N - 2 - 3"), 7);
  EXPECT_EQ(evaluate("(N + 7) & ~7"), 16);
  EXPECT_EQ(evaluate("1 << N >> 2 >= 0x400"), 1);
  EXPECT_EQ(evaluate("ceil_div(100, N) + min(N, 2) * max(N, 2)"), 33);
  EXPECT_EQ(evaluate("REAL != double || !(N % 4) && N != 12"), 1);
  EXPECT_EQ(evaluate("REAL == float ? N & 7 : 1 / 0"), 4);
}

TEST(TuneExpressions, NameWhatIsWrong) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "a value is missing at its end"},
      {"N = 4", "an operator is missing before '='"},
      {"(N", "')' is missing"},
      {"M > 1", "'M' is not an integer, nor one of the sweeps N, REAL"},
      {"N > 1.5", "'1.5' is not an integer"},
      {"REAL < 2", "'float' is not an integer"},
      {"1 / (N - 12)", "divides by zero for N=12 REAL=float"},
      {"N << 62", "overflows"},
      {"pow(N, 2)", "the functions are"},
      {"N, N", "one expression"},
      {std::string(100'000, '('), "more than 500 tokens"}};
  for (const auto& [text, message] : cases)
    EXPECT_TRUE(fails_with(ErrorKind::usage, message, [&given = text] { evaluate(given); }));
}

TEST(TuneReport, ShowsTheSameSearchAsATableJsonAndAChart) {
  const TuneRequest request{.space = {{"T", {"Pair<A&B>", "int", "\"x\""}}}};
  const tuner::Space space(request);
  const cli::TuneReport report{"<GPU>",
                               request.space,
                               {{space.at(0), TrialOutcome::dropped, 2e-3},
                                {space.at(1), TrialOutcome::finalist, 5e-4},
                                {space.at(2), TrialOutcome::unfit, 0, "too large"}},
                               1};
  EXPECT_TRUE(has_text(report.table(), "4.00"));
  EXPECT_TRUE(has_text(report.table(), "T=\"x\": unfit: too large\n\nWinner: T=int, 500.0 us on <GPU>\n"));
  EXPECT_EQ(report.json().dump(), R"({"device":"<GPU>","winner":{"T":"int"},"seconds":0.0005,"stored":false,"trials":[)"
                                  R"({"values":{"T":"Pair<A&B>"},"outcome":"dropped","seconds":0.002},)"
                                  R"({"values":{"T":"int"},"outcome":"finalist","seconds":0.0005},)"
                                  R"({"values":{"T":"\"x\""},"outcome":"unfit","reason":"too large"}]})");
  EXPECT_TRUE(has_text(report.chart(), "Pair&#60;A&#38;B&#62;"));
  EXPECT_FALSE(contains(report.chart(), "<GPU>"));
}

TEST(TuneCommand, ReportsAMistakeOnAnyMachineAndThenTheLackOfAGpu) {
  const auto tune_saxpy = [](std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"tune", source_path("kernels/saxpy.cu"), "1", "zeros:4", "zeros:4", "4"});
    return whittle_cli(flags, {"CUDA_VISIBLE_DEVICES="});
  };
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{}, "the space is empty"},
      {{"--sweep", "B="}, "is no sweep"},
      {{"--sweep", "B=1,2", "--where", "B > 2"}, "none of its 2 variants"},
      {{"--sweep", "B=1,2", "--where", "C > 2"}, "--where is 'C > 2', and 'C' is not"},
      {{"--sweep", "B=1,2", "--grid", "4/"}, "--grid is '4/'"},
      {{"--sweep", "B=1,2", "--block", "B - 2"}, "--block is 'B - 2'"},
      {{"--sweep", "B=1,2", "--rtol", "nan"}, "must be a number"},
      {{"--sweep", "B=1,2", "--expect", "y"}, "write BUFFER=FILE"},
      {{"--sweep", "B=1,2", "--expect", "y=absent.npy"}, "absent.npy"}};
  for (const auto& [flags, message] : cases) {
    const Finished refused = tune_saxpy(flags);
    EXPECT_EQ(refused.status, 2) << message;
    EXPECT_TRUE(has_text(refused.errors, message));
  }
  EXPECT_EQ(tune_saxpy({"--sweep", "B=1,2"}).status, 3);
}

TEST(TuneRestarts, GoOnUntilTheWorkEndsButNotForEver) {
  const File tally = File::anonymous();
  const auto ends_at_third_try = [&tally] {
    tally.write("|");
    return tally.stamp().size % 3 == 0 ? std::optional(2) : std::nullopt;
  };
  EXPECT_EQ(cli::run_with_restarts(2, ends_at_third_try), 2);
  EXPECT_TRUE(
      fails_with(ErrorKind::aborted, "failed more often", [&] { cli::run_with_restarts(1, ends_at_third_try); }));
}

std::string json_outcomes(const Finished& tuned) {
  EXPECT_EQ(tuned.status, 0) << tuned.errors;
  const nlohmann::json result = nlohmann::json::parse(tuned.output);
  std::vector<std::string> words;
  for (const nlohmann::json& trial : result["trials"])
    words.push_back(trial.contains("reason") ? trial["outcome"].get<std::string>() : "timed");
  return join(words, " ") + (result["stored"] == true ? " (stored)" : "");
}

TEST_F(Gpu, TuneLosesOnlyTheVariantThatFaultsHangsOrWritesOutOfBounds) {
  constexpr const char* kSource = R"(__global__ void k(volatile int* out) {
    static_assert(N != 1);
    if (N == 2) *(volatile int*)16 = 1;
    while (N == 4 && out[1] == 0) {}
    out[N == 5 ? 2 : 0] = 1;
    if (N == 6) __nanosleep(1000);
  })";
  std::vector<std::string> command{"tune", "-",      "--sweep", "N=1,2,3,4,5,6", "--launch-timeout",
                                   "0.5",  "--json", "zeros:2"};
  const std::string outcomes = "compile_error fault timed hang wrong timed";
  EXPECT_EQ(json_outcomes(whittle_cli(command, {}, kSource)), outcomes);
  EXPECT_EQ(json_outcomes(whittle_cli(command, {}, kSource)), outcomes + " (stored)");
  command.emplace_back("--retune");
  EXPECT_EQ(json_outcomes(whittle_cli(command, {}, kSource)), outcomes);
}

TEST_F(Gpu, TuneChecksAgainstAFileAndDrawsAChart) {
  const ScratchFolder folder;
  const std::string saxpy = source_path("kernels/saxpy.cu");
  ASSERT_EQ(whittle_cli({"run", saxpy, "--block", "100", "2", "range:100", "zeros:100", "100", "--save",
                         "y=" + folder / "y.npy"})
                .status,
            0);
  const Finished tuned = whittle_cli({"tune", saxpy, "--launch-sweep", "B=32,50,100,128", "--where", "B != 128",
                                      "--block", "B", "--grid", "100/B", "2", "range:100", "zeros:100", "100",
                                      "--expect", "y=" + folder / "y.npy", "--svg", folder / "chart.svg"});
  EXPECT_TRUE(has_text(tuned.output, "B=32: wrong: y has 0 at element 96, and should have 192")) << tuned.errors;
  EXPECT_TRUE(has_text(read_file(folder / "chart.svg"), "The winner: B="));
}

}  // namespace
}  // namespace whittle::testing

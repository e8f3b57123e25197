#include <cmath>

#include "helpers.hpp"

namespace whittle::testing {
namespace {

std::string outcomes_in(const Tuning& tuning) {
  std::vector<std::string_view> words;
  words.reserve(tuning.trials.size());
  for (const Trial& trial : tuning.trials)
    words.push_back(trial.seconds > 0 && trial.reason.empty() ? "timed" : to_string(trial.outcome));
  return join(words, " ");
}

constexpr const char* kSlowIncrement = R"(
template <int DELAY> __global__ void increment(float* values, int n) {
  for (long long start = clock64(); clock64() - start < DELAY * 100000;) {}
  for (int i = threadIdx.x; i < n; i += blockDim.x) values[i] += STEP;
})";

/// Each test has a problem of its own, since they share a cache.
TuneRequest increment_tuning(const DeviceMemory& values, std::vector<Sweep> space) {
  return {.request = {.source = kSlowIncrement, .kernels = {"increment<DELAY>"}},
          .space = std::move(space),
          .launch =
              [values](const Stream& stream, const Kernel& kernel, const Variant& /*variant*/) {
                stream.launch(kernel, {.block = 32}, values, values.size() / sizeof(float));
              },
          .outputs = {{values, Compare::f32}},
          .problem = ::testing::UnitTest::GetInstance()->current_test_info()->name()};
}

TEST_F(Gpu, TuningFindsTheFastestRestoresTheOutputsAndRemembers) {
  const DeviceMemory values(context(), std::vector(100, 1.0F));
  TuneRequest request = increment_tuning(values, {{"DELAY", {4, 1, 8}}, {"STEP", {1}}});
  request.flush_l2 = true;
  const Tuning first = tune(request);
  EXPECT_EQ(first.winner.label(), "DELAY=1 STEP=1");
  EXPECT_EQ(first.trials[2].outcome, TrialOutcome::dropped);
  EXPECT_EQ(values.download<float>(), std::vector(100, 1.0F));

  const Tuning second = tune(request, Compiler());
  EXPECT_TRUE(second.was_stored && !first.was_stored);
  EXPECT_EQ(second.seconds, first.seconds);
  request.launch(Stream(context()), second.kernel, second.winner);
  EXPECT_EQ(values.download<float>(), std::vector(100, 2.0F));
}

TEST_F(Gpu, TuningHoldsEachVariantToTheReference) {
  const DeviceMemory values(context(), std::vector(100, 1.0F));
  const DeviceMemory twos(context(), std::vector(100, 2.0F));
  TuneRequest request = increment_tuning(values, {{"DELAY", {1}}, {"STEP", {"1.5f", "1.00001f", "0.f / 0", "1"}}});
  EXPECT_TRUE(fails_with(ErrorKind::usage, "most variants disagree with DELAY=1 STEP=1.5f", [&] { tune(request); }));

  request.reference = [&](const Stream& stream) { stream.copy(values, twos); };
  const Tuning tuning = tune(request);
  EXPECT_EQ(outcomes_in(tuning), "wrong timed wrong timed");
  EXPECT_EQ(tuning.trials[0].reason, "output 1 has 2.5 at element 0, and should have 2");

  request.reference = {};
  request.outputs = {{.memory = values, .expected = twos}};
  EXPECT_EQ(outcomes_in(tune(request)), "wrong wrong wrong timed");
  request.outputs = {{.memory = values, .compare = Compare::f32, .rtol = 0, .atol = 0.6, .expected = twos}};
  EXPECT_EQ(outcomes_in(tune(request)), "timed timed wrong timed");
}

TEST_F(Gpu, AStoredWinnerIsNotUsedForOtherExpectedResults) {
  const DeviceMemory values(context(), std::vector(100, 1.0F));
  TuneRequest request = increment_tuning(values, {{"DELAY", {1}}, {"STEP", {1, 2, "1.0f + 1e-6f"}}});
  EXPECT_NE(tune(request).winner.text("STEP"), "2");
  request.outputs[0].expected = DeviceMemory(context(), std::vector(100, 3.0F));
  EXPECT_EQ(tune(request).winner.text("STEP"), "2");
}

TEST_F(Gpu, TuningComparesHalvesAndDoublesWithinTheirTolerances) {
  for (const auto& [type, compare, close] : {std::tuple{"__half", Compare::f16, "1.002"},
                                             {"__nv_bfloat16", Compare::bf16, "1.01"},
                                             {"double", Compare::f64, "1 + 1e-12"}}) {
    const DeviceMemory value(context(), std::vector{0.0});
    const Tuning tuning = tune({
        .request = {.source = concat("#include <cuda_bf16.h>\n#include <cuda_fp16.h>\n__global__ void k(", type,
                                     "* out) { *out = V; }")},
        .space = {{"V", {"1.0", close, "1.2"}}},
        .launch = [&](const Stream& stream, const Kernel& kernel, const Variant&) { stream.launch(kernel, {}, value); },
        .outputs = {{value, compare}},
    });
    EXPECT_EQ(outcomes_in(tuning), "timed timed wrong") << type;
  }
}

TEST_F(Gpu, TuningRunsEqualCodeOnceForEachLaunchShapeAndSkipsWhatDoesNotFit) {
  const DeviceMemory values(context(), std::vector(100, 1.0F));
  TuneRequest request =
      increment_tuning(values, {{"DELAY", {1}}, {"STEP", {"1", "2 - 1"}}, {"BLOCK", {32, 64, 2048}, true}});
  request.launch = [&](const Stream& stream, const Kernel& kernel, const Variant& variant) {
    stream.launch(kernel, {.block = variant["BLOCK"]}, values, 100);
  };
  const Tuning tuning = tune(request);
  EXPECT_EQ(outcomes_in(tuning), "timed timed unfit duplicate duplicate unfit");
  EXPECT_TRUE(has_text(tuning.trials[2].reason, "2048"));
}

}  // namespace
}  // namespace whittle::testing

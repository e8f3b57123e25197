#include <cmath>
#include <random>

#include "compiler/job.hpp"
#include "figures.hpp"
#include "runtime/context_state.hpp"
#include "support/process.hpp"
#include "support/samples.hpp"
#include "support/text.hpp"
#include "tune/space.hpp"
#include "whittle/scratch_folder.hpp"
#include "whittle/terminal.hpp"
#include "whittle/whittle.hpp"

namespace whittle::benchmark {
namespace {

template <class T>
DeviceMemory small_random_values(const Context& context, size_t count) {
  std::minstd_rand random(1);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(random() % 8);
  return {context, values};
}

TuneRequest matmul_tuning(const Context& context) {
  constexpr int kSize = 1024;
  const DeviceMemory a = small_random_values<float>(context, size_t{kSize} * kSize);
  const DeviceMemory c(context, a.size());
  return {.request = {.file = kMatmulFile},
          .space = {{"BLOCK_X", {4, 8, 16, 32}},
                    {"BLOCK_Y", {4, 8, 16, 32}},
                    {"WORK", {1, 2, 4, 8}},
                    {"DEPTH", {4, 8, 16, 32}}},
          .launch =
              [a, c](const Stream& stream, const Kernel& kernel, const Variant& v) {
                const Dim3 grid(kSize / (v["BLOCK_X"] * v["WORK"]), kSize / (v["BLOCK_Y"] * v["WORK"]));
                stream.launch(kernel, {.grid = grid, .block = {v["BLOCK_X"], v["BLOCK_Y"]}}, a, a, c, int{kSize});
              },
          .outputs = {{c, Compare::f32}}};
}

TuneRequest cub_tuning(const Context& context) {
  constexpr int64_t kCount = int64_t{1} << 26U;
  const DeviceMemory values = small_random_values<int>(context, kCount);
  const DeviceMemory total(context, std::vector{0});
  return {
      .request = {.file = WHITTLE_TEST_KERNELS "/tuning/cub_sum.cu"},
      .space = {{"THREADS", {64, 128, 256, 512}},
                {"ITEMS", {1, 2, 4, 8}},
                {"TILES", {1, 2, 4, 8}},
                {"LOAD", {"BLOCK_LOAD_DIRECT", "BLOCK_LOAD_STRIPED", "BLOCK_LOAD_VECTORIZE", "BLOCK_LOAD_TRANSPOSE"}}},
      .launch =
          [values, total](const Stream& stream, const Kernel& kernel, const Variant& v) {
            const int64_t blocks = kCount / (v["THREADS"] * v["ITEMS"] * v["TILES"]);
            stream.launch(kernel, {.grid = blocks, .block = v["THREADS"]}, values, total);
          },
      .outputs = {{total}}};
}

TuneRequest tuning_named(std::string_view name, const Context& context) {
  return name == "matmul" ? matmul_tuning(context) : cub_tuning(context);
}

Compiler compiler_with_only(const std::string& folder) {
  return Compiler({.cache = {.folder = folder, .shared = "none"}, .server = "none"});
}

/// Times launches as a user's own loop would.
class LaunchTimer {
 public:
  LaunchTimer(const TuneRequest& request, const Context& context)
      : request_(request), stream_(context), start_(context), end_(context) {}

  /// Returns the mean of ten launches, after one to warm up.
  double seconds(const Kernel& kernel, const Variant& variant) const {
    constexpr int kLaunches = 10;
    request_.launch(stream_, kernel, variant);
    stream_.record(start_);
    for (int i = 0; i < kLaunches; ++i) request_.launch(stream_, kernel, variant);
    stream_.record(end_);
    return end_.seconds_since(start_) / kLaunches;
  }

 private:
  const TuneRequest& request_;
  Stream stream_;
  Event start_;
  Event end_;
};

Tuning tune_with_stock_nvrtc(const TuneRequest& request, const Context& context) {
  const tuner::Space space(request);
  const Request common = runtime::for_context(compiler::with_source_text(request.request), context);
  const toolkit::Installation installation = toolkit::find_installation({});
  const LaunchTimer timer(request, context);
  std::optional<Tuning> best;
  for (size_t i = 0; i < space.size(); ++i) {
    const toolkit::ProgramOutput output =
        toolkit::Nvrtc::load(installation)
            .compile(compiler::Job(space.request_for(common, space.at(i)), installation).input.stock_program());
    if (!output.succeeded()) continue;
    try {
      const Kernel kernel = context.load_code(output.cubin).kernels().at(0);
      const double seconds = timer.seconds(kernel, space.at(i));
      if (!best || seconds < best->seconds) best = Tuning{space.at(i), kernel, seconds};
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::environment) throw;  // Otherwise the variant does not fit the device.
    }
  }
  if (!best) throw Error(ErrorKind::compile, "stock NVRTC gives no variant that runs");
  return *best;
}

Figure later_process(const std::string& name, const std::string& folder) {
  std::vector<double> samples;
  for (int i = 0; i < 5; ++i) {
    const Finished child = run_process({"/proc/self/exe", std::string(kLoadWinner), name, folder});
    if (child.status != 0) throw Error(ErrorKind::aborted, "a later process found no winner: " + child.errors);
    samples.push_back(std::stod(child.output));
  }
  return {"the winner loaded in a later process", cli::milliseconds(median(samples)), "10 ms", median(samples) < 0.01};
}

Figures measure_tuning(const std::string& name, double target) {
  const Context context = Context::primary();
  const TuneRequest request = tuning_named(name, context);
  const cli::ScratchFolder folder;
  const Stopwatch tuning_time;
  const Tuning ours = tune(request, compiler_with_only(folder.path()), context);
  const double our_seconds = tuning_time.seconds();
  const Stopwatch loop_time;
  const Tuning stock = tune_with_stock_nvrtc(request, context);
  const double speed_up = loop_time.seconds() / our_seconds;

  const LaunchTimer timer(request, context);
  std::vector<double> ratios(101);
  for (double& ratio : ratios)
    ratio = timer.seconds(ours.kernel, ours.winner) / timer.seconds(stock.kernel, stock.winner);
  const double percent = 100 * (median(ratios) - 1);
  return {
      {concat(ours.trials.size(), " variants, a loop over stock NVRTC"), cli::fixed(speed_up * our_seconds, 1) + " s"},
      {"Whittle, from an empty cache", concat(cli::fixed(our_seconds, 2), " s, ", cli::fixed(speed_up, 1), "x"),
       cli::fixed(target, 0) + "x", speed_up >= target},
      {"the loop's winner", stock.winner.label()},
      {"Whittle's winner", ours.winner.label()},
      {"its time over that of the loop's", cli::fixed(percent, 1) + "%", "2%", percent <= 2},
      later_process(name, folder.path())};
}

}  // namespace

Figures measure_matmul_tuning() { return measure_tuning("matmul", 10); }
Figures measure_cub_tuning() { return measure_tuning("cub", 30); }

int load_winner(const std::vector<std::string>& words) {
  const Context context = Context::primary();
  const TuneRequest request = tuning_named(words.at(0), context);
  const Stopwatch stopwatch;
  const Tuning tuning = tune(request, compiler_with_only(words.at(1)), context);
  cli::print(cli::fixed(stopwatch.seconds(), 6));
  return tuning.was_stored ? 0 : 1;
}

}  // namespace whittle::benchmark

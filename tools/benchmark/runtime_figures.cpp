#include <functional>

#include "figures.hpp"
#include "runtime/queue_probe.hpp"
#include "runtime/stream_hold.hpp"
#include "support/samples.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"
#include "toolkit/driver.hpp"
#include "whittle/terminal.hpp"
#include "whittle/whittle.hpp"

namespace whittle::benchmark {
namespace {

using cli::fixed;

constexpr int kBurst = 512;  // A burst does not fill the queue, so that only the host's cost is timed.
constexpr const char* kKernels = R"(
extern "C" __global__ void store(float* out, float value, int n) { if (n < 0) *out = value; }
extern "C" __global__ void spin(long long cycles) { for (long long start = clock64(); clock64() - start < cycles;) {} }
)";

Figure overhead(const std::string& what, const std::vector<double>& ours, const std::vector<double>& base,
                bool has_target) {
  std::vector<double> ratios(ours.size());
  std::ranges::transform(ours, base, ratios.begin(), std::divides());
  const double percent = 100 * (median(ratios) - 1);
  return {what, fixed(percent, 1) + "%", has_target ? "3%" : "", !has_target || percent <= 3};
}

Figures measure_nested_launches(const Stream& stream) {
  const Image parts = default_compiler().compile({.source = R"(
    extern "C" __global__ void child() {}
    extern "C" __global__ void parent(int n) { for (int i = 0; i < n; ++i) child<<<1, 1>>>(); })",
                                                  .options = {"-rdc=true"}});
  const Module module = stream.context().load(default_compiler().link({.images = {parts}, .device_runtime = true}));
  const Kernel child = module.kernel("child");
  const Kernel parent = module.kernel("parent");
  const auto each = [&stream](const std::function<void()>& work) {
    std::vector<double> samples;
    for (int round = 0; round < 21; ++round) {
      const Stopwatch stopwatch;
      work();
      stream.synchronize();
      samples.push_back(stopwatch.seconds() / kBurst);
    }
    return fixed(median(samples) * 1e6, 2) + " us";
  };
  return {{"empty kernel from the host, to completion", each([&] {
             for (int i = 0; i < kBurst; ++i) stream.launch(child, {});
           })},
          {"empty kernel from a kernel, to completion", each([&] { stream.launch(parent, {}, kBurst); })}};
}

Figure free_against_truth(const Context& context, size_t bytes) {
  const Kernel kernel = runtime::idle_kernel(context, bytes);
  const std::vector<char> value(bytes);
  const std::vector<Argument> arguments{{value.data(), value.size()}};
  const Stream stream(context);
  runtime::StreamHold hold(context);
  hold.hold(stream.handle());
  const uint64_t promised = stream.queue(bytes).free;
  const uint64_t real =
      hold.count_until_blocked(100'000, [&](uint64_t /*n*/) { stream.launch(kernel, {}, arguments); });
  return {concat("free against real, ", bytes, " bytes"), concat(promised, " / ", real), "99% to 100%",
          promised <= real && 100 * promised >= 99 * real};
}

Figure longest_try(const Context& context, size_t stream_count) {
  constexpr double kKernelSeconds = 0.02;
  const Kernel spin = jit(kKernels, "spin");
  const auto cycles = static_cast<long long>(kKernelSeconds * 1e3 * context.attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE));
  std::vector<Stream> streams;
  streams.reserve(stream_count);
  for (size_t i = 0; i < stream_count; ++i) streams.emplace_back(context);
  double longest = 0;
  int accepted = 0;
  for (size_t i = 0; i < 100'000; ++i) {
    const Stopwatch stopwatch;
    // Only the first launches of each stream are slow, so that the queues stay full throughout and then drain at once.
    accepted += streams[i % stream_count].try_launch(spin, {}, i < 200 * stream_count ? cycles : 0) ? 1 : 0;
    longest = std::max(longest, stopwatch.seconds());
  }
  context.synchronize();
  return {concat("longest of 100,000 tries, ", stream_count, " stream(s), ", accepted, " accepted"),
          cli::milliseconds(longest), "a quarter of a kernel, 5 ms", longest < kKernelSeconds / 4};
}

}  // namespace

Figures measure_launches() {
  const Context context = Context::primary();
  context.make_current();
  const Kernel kernel = jit(kKernels, "store");
  const auto typed = kernel.typed<float*, float, int>();
  const Stream plain(context, {.tracking = Tracking::off});
  const Stream borrowed = Stream::borrow(plain.handle(), Tracking::off);
  const Stream sampled = Stream::borrow(plain.handle());
  const Stream usual(context);
  const Stream exact = Stream::borrow(plain.handle(), Tracking::exact);
  const toolkit::Driver& driver = toolkit::Driver::get();
  float* out = nullptr;
  float value = 1;
  int n = 0;
  std::array<void*, 3> raw{static_cast<void*>(&out), &value, &n};
  const std::vector<std::function<void()>> ways{[&, function = kernel.handle(), stream = plain.handle()] {
                                                  driver.cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream,
                                                                        raw.data(), nullptr);
                                                },
                                                [&] { plain.launch(typed, {}, out, value, n); },
                                                [&] { plain.launch(kernel, {}, out, value, n); },
                                                [&] { sampled.launch(typed, {}, out, value, n); },
                                                [&] { exact.launch(typed, {}, out, value, n); },
                                                [&] { borrowed.launch(typed, {}, out, value, n); },
                                                [&] { usual.launch(typed, {}, out, value, n); }};
  std::vector<std::vector<double>> samples(ways.size());
  for (size_t round = 0; round < 400 * ways.size(); ++round) {
    const size_t way = (round + round / ways.size()) % ways.size();
    const Stopwatch stopwatch;
    for (int i = 0; i < kBurst; ++i) ways[way]();
    samples[way].push_back(stopwatch.seconds() / kBurst);
    context.synchronize();
  }
  Figures figures{{"cuLaunchKernel on " + context.device_name(), fixed(median(samples[0]) * 1e6, 2) + " us"},
                  overhead("typed launch over that", samples[1], samples[0], true),
                  overhead("checked launch over that", samples[2], samples[0], true),
                  overhead("typed launch on a borrowed stream over that", samples[5], samples[0], true),
                  overhead("typed launch with the default tracking over that", samples[6], samples[0], true),
                  overhead("sampled tracking over the borrowed stream", samples[3], samples[5], true),
                  overhead("exact tracking over the same", samples[4], samples[5], false)};
  std::ranges::copy(measure_nested_launches(plain), std::back_inserter(figures));
  return figures;
}

Figures measure_queue() {
  const Context context = Context::primary();
  return {free_against_truth(context, 8), free_against_truth(context, 4096), free_against_truth(context, 32000),
          longest_try(context, 1), longest_try(context, 16)};
}

}  // namespace whittle::benchmark

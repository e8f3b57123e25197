#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"
#include "terminal.hpp"
#include "whittle/whittle.hpp"

namespace whittle::cli {
namespace {

constexpr const char* kSpinKernel = R"(
extern "C" __global__ void spin(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {}
})";

struct DepthSample {
  double seconds;
  uint64_t pending;
};

std::vector<DepthSample> run_burst(const Context& context, const QueueCommand& command) {
  context.make_current();
  const Kernel spin = jit(kSpinKernel, "spin");
  const long long cycles = 1LL * command.kernel_microseconds * context.attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000;
  const Stream stream(context, {.tracking = Tracking::exact});
  std::vector<DepthSample> depths;
  const Stopwatch stopwatch;
  for (int launched = 0; launched < command.launches || depths.back().pending != 0;) {
    constexpr int kLaunchesPerSample = 16;
    for (int i = 0; i < kLaunchesPerSample && launched < command.launches; ++i, ++launched)
      stream.launch(spin, {}, cycles);
    depths.push_back({stopwatch.seconds(), stream.queue().pending});
    if (launched == command.launches)
      stream.wait_below(std::max<uint64_t>(depths.back().pending, kLaunchesPerSample + 1) - kLaunchesPerSample);
  }
  return depths;
}

std::string plot(const std::vector<DepthSample>& depths, uint64_t capacity) {
  constexpr size_t kColumns = 70;
  constexpr uint64_t kRows = 12;
  std::vector<uint64_t> heights;
  auto depth = depths.begin();
  for (size_t column = 1; column <= kColumns; ++column) {
    const double time = depths.back().seconds * static_cast<double>(column) / kColumns;
    while (depth + 1 != depths.end() && depth[1].seconds < time) ++depth;
    heights.push_back((depth->pending * kRows + capacity / 2) / capacity);
  }
  std::vector<std::vector<std::string>> rows;
  for (uint64_t row = kRows; row > 0; --row) {
    std::string line = "|";
    for (const uint64_t height : heights) line += height >= row ? '#' : ' ';
    rows.push_back({row % (kRows / 2) == 0 ? concat(capacity * row / kRows) : "", line});
  }
  rows.push_back({"0", concat("+", std::string(kColumns, '-'), " ", milliseconds(depths.back().seconds))});
  return table(rows, 2);
}

}  // namespace

int run(const QueueCommand& command) {
  const Context context = Context::primary(command.device);
  const QueueCapacity capacity = command.remeasure ? QueueCapacity::measure(context) : QueueCapacity::of(context);
  const std::vector<DepthSample> depths = run_burst(context, command);
  Json json{{"device", context.device_name()}, {"channels", capacity.channels}, {"graph_nodes", capacity.graph_nodes}};
  std::vector<std::vector<std::string>> rows{{"parameter bytes", "launches before blocking"}};
  for (const QueueCapacity::Sample& sample : capacity.samples) {
    json["capacities"].push_back({{"parameter_bytes", sample.parameter_bytes}, {"launches", sample.launches}});
    rows.push_back({concat(sample.parameter_bytes), concat(sample.launches)});
  }
  for (const DepthSample& depth : depths)
    json["burst"].push_back({{"seconds", depth.seconds}, {"pending", depth.pending}});
  print(command.json
            ? to_text(json)
            : concat(context.device_name(), ": streams share ", capacity.channels, " queues\n\n", table(rows, 0),
                     "\nThe graphs in a queue can have at least ", capacity.graph_nodes, " kernels in all.\n",
                     "\nPending operations during ", command.launches, " launches of ", command.kernel_microseconds,
                     " microseconds:\n", plot(depths, capacity.samples[0].launches)));
  return kDone;
}

}  // namespace whittle::cli

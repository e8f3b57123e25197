#include "runtime/queue_probe.hpp"

#include <algorithm>
#include <future>

#include "cache/cache.hpp"
#include "runtime/context_state.hpp"
#include "runtime/stream_hold.hpp"
#include "support/archive.hpp"
#include "support/helper_programs.hpp"
#include "support/log.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "toolkit/developer_tool.hpp"
#include "whittle/module.hpp"
#include "whittle/stream.hpp"

namespace whittle {

void fields(auto& archive, QueueCapacity& capacity) {
  archive(capacity.samples, capacity.channels, capacity.graph_nodes);
}

namespace {

constexpr size_t kClassicParameterLimit = 4096;
constexpr uint64_t kMostLaunches = 1U << 18U;

constexpr uint64_t kProbedGraphs = 8;

/// With a graph, the first kProbedGraphs launches are of that, and they count too.
uint64_t count_launches(const Context& context, size_t stream_count, size_t parameter_bytes,
                        const Graph* graph = nullptr) {
  const Kernel kernel = runtime::idle_kernel(context, parameter_bytes);
  std::vector<char> bytes(parameter_bytes);
  std::vector<Argument> arguments;
  if (parameter_bytes != 0) arguments.push_back({bytes.data(), bytes.size()});
  std::vector<Stream> streams;
  for (size_t i = 0; i < stream_count; ++i) {
    streams.emplace_back(context, StreamOptions{.tracking = Tracking::off, .non_blocking = true})
        .launch(kernel, {}, arguments);
  }
  context.synchronize();
  runtime::StreamHold hold(context);
  return hold.count_until_blocked(kMostLaunches, [&](uint64_t n) {
    // The holds are made on this thread, since even a hold blocks under a tool that makes every call wait.
    if (n < streams.size()) hold.hold(streams[n].handle());
    if (graph != nullptr && n < kProbedGraphs) return streams[0].launch(*graph);
    streams[n % streams.size()].launch(kernel, {}, arguments);
  });
}

/// The graph has two branches, since a driver may treat a straight line better than other shapes.
Graph branching_graph(const Context& context) {
  constexpr int kForks = 700;
  const Kernel kernel = runtime::idle_kernel(context, 0);
  const Stream trunk(context, {.tracking = Tracking::off, .non_blocking = true});
  const Stream branch(context, {.tracking = Tracking::off, .non_blocking = true});
  const Event event(context);
  return trunk.capture([&] {
    for (int i = 0; i < kForks; ++i) {
      trunk.launch(kernel, {});
      trunk.record(event);
      branch.wait(event);
      trunk.launch(kernel, {});
      branch.launch(kernel, {});
      branch.record(event);
      trunk.wait(event);
    }
  });
}

/// Filling a queue with graphs would run millions of kernels, so this sees how many launches a few of them displace.
/// Small launches show the slots that they take, and large ones the buffer.
uint64_t count_graph_nodes(const Context& context, const std::vector<QueueCapacity::Sample>& samples) {
  const Graph graph = branching_graph(context);
  uint64_t nodes = UINT64_MAX;
  for (const auto& [bytes, launches] : samples) {
    if (bytes != 0 && bytes != kClassicParameterLimit) continue;
    const uint64_t accepted = count_launches(context, 1, bytes, &graph);
    if (accepted <= kProbedGraphs) return samples[0].launches;
    const uint64_t displaced = launches - std::min(launches, accepted - kProbedGraphs) + 1;
    nodes = std::min(nodes, kProbedGraphs * graph.node_count() * launches / displaced);
  }
  return nodes;
}

QueueCapacity measure_in(const Context& context) {
  QueueCapacity capacity;
  const bool has_large_parameters = context.state().driver.version() >= toolkit::CudaVersion{12, 1} &&
                                    context.state().driver.architecture_of(context.device()) >= 70;
  for (const size_t bytes : runtime::kProbedSizes) {
    if (bytes > kClassicParameterLimit && !has_large_parameters) continue;
    capacity.samples.push_back({bytes, std::max<uint64_t>(count_launches(context, 1, bytes), 1)});
  }
  constexpr size_t kManyStreams = 64;  // This is a multiple of any likely number of channels.
  const uint64_t one = capacity.samples[0].launches;
  capacity.channels = std::max<uint64_t>((count_launches(context, kManyStreams, 0) + one / 2) / one, 1);
  capacity.graph_nodes = count_graph_nodes(context, capacity.samples);
  return capacity;
}

/// If the system pauses the submitting thread, the queue looks full. Such a measurement shows in capacities that do not
/// fall with size.
bool is_plausible(const QueueCapacity& capacity) {
  return !capacity.samples.empty() && capacity.samples.back().launches > 1 &&
         std::ranges::is_sorted(capacity.samples, std::greater(), &QueueCapacity::Sample::launches);
}

QueueCapacity measure_apart(const Context& context) {
  // The probe runs on a thread of its own, so that the caller's current context and any capture stay as they are.
  return std::async(std::launch::async,
                    [&context] {
                      const toolkit::Driver& driver = context.state().driver;
                      const runtime::RelaxedCapture relaxed(driver);
                      // A context of its own has empty queues, whatever the program is doing. An exclusive device
                      // allows none.
                      CUcontext own = nullptr;
                      if (driver.create_context.attempt(&own, 0, context.device()) != CUDA_SUCCESS)
                        return measure_in(context);
                      const auto destroy = [&driver](CUcontext owned) { driver.cuCtxDestroy.attempt(owned); };
                      const std::unique_ptr<CUctx_st, decltype(destroy)> owner(own, destroy);
                      return measure_in(Context::borrow(own));
                    })
      .get();
}

/// A probe in this process would wait for the program's busy or held streams, even from a context of its own.
/// Returns nothing if there is no helper, or if the device admits only one process.
std::optional<QueueCapacity> measure_in_helper(const Context& context) {
  const std::string program = find_worker_program();
  if (program.empty()) return std::nullopt;
  return decode<QueueCapacity>(
      run_process({program, std::string(runtime::kProbeCommand), context.device_name()}).output);
}

Digest capacity_key(const Context& context) {
  Hasher hasher;
  // Under the first form of this key, figures may be stored that were measured under compute-sanitizer.
  hasher.add("queue capacity 2").add(context.device_name()).add(context.state().driver.version().name());
  for (const char* name : {"CUDA_DEVICE_MAX_CONNECTIONS", "CUDA_SCALE_LAUNCH_QUEUES", "CUDA_LAUNCH_BLOCKING"})
    hasher.add(environment(name));
  return hasher.finish();
}

}  // namespace

Kernel runtime::idle_kernel(const Context& context, size_t parameter_bytes) {
  const bool is_large = parameter_bytes > kClassicParameterLimit;
  const std::string parameter =
      parameter_bytes == 0 ? "" : concat("\t.param .align 8 .b8 bytes[", parameter_bytes, "]\n");
  return context
      .load_code(concat(is_large ? ".version 8.1\n.target sm_70" : ".version 8.0\n.target sm_50",
                        "\n.address_size 64\n.visible .entry idle(\n", parameter, ")\n{\n\tret;\n}\n"))
      .kernel("idle");
}

std::string runtime::probe_for_parent(std::string_view device_name) {
  for (int device = 0; device < Context::device_count(); ++device) {
    if (toolkit::Driver::get().name_of(device) == device_name) return encode(measure_in(Context::primary(device)));
  }
  return {};
}

QueueCapacity QueueCapacity::measure(const Context& context) {
  log_info("measuring the launch queue of " + context.device_name());
  if (toolkit::is_under_developer_tool()) return measure_apart(context);  // The figures hold for this run alone.
  std::optional<QueueCapacity> from_helper = measure_in_helper(context);
  QueueCapacity capacity = from_helper ? std::move(*from_helper) : measure_apart(context);
  if (is_plausible(capacity)) cache::Cache({.shared = "none"}).insert_note(capacity_key(context), encode(capacity));
  return capacity;
}

QueueCapacity QueueCapacity::of(const Context& context) {
  if (toolkit::is_under_developer_tool()) return measure(context);
  const Digest key = capacity_key(context);
  cache::Cache cache({.shared = "none"});
  QueueCapacity capacity;
  const auto is_stored = [&] {
    capacity = decode<QueueCapacity>(cache.find_note(key).value_or("")).value_or(QueueCapacity());
    return is_plausible(capacity);
  };
  if (is_stored()) return capacity;
  const cache::Claim claim = cache.claim(key, cache::Scope::machine, CacheOptions().longest_wait,
                                         [&](cache::Scope /*scope*/) { return is_stored(); });
  return is_plausible(capacity) ? capacity : measure(context);
}

}  // namespace whittle

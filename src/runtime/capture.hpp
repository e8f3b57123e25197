#pragma once

#include <functional>
#include <span>

#include "runtime/stream_state.hpp"

namespace whittle {
namespace runtime {

struct CapturedLaunch {
  Kernel kernel;
  LaunchConfig config;
  std::vector<std::string> arguments;  ///< These are the bytes that were passed.
  CUgraphNode node;
};

/// What went through Whittle into one capture, from any of the streams that joined it.
struct Capture {
  std::vector<CapturedLaunch> launches;
  std::vector<std::weak_ptr<const void>> allocations;
};

/// Returns the driver's id of the capture that the stream is in, or 0.
cuuint64_t capture_id_of(const detail::StreamState& stream) noexcept;

/// Calls `send`, which launches the kernel into the stream's capture, and sees to it that its module outlives the
/// graph.
void capture_launch(const detail::StreamState& stream, const Kernel& kernel, const LaunchConfig& config,
                    std::span<const Argument> arguments, const std::function<void()>& send);

}  // namespace runtime

struct detail::GraphState {
  explicit GraphState(const Context& its_context) : context(its_context) {}
  GraphState(const GraphState&) = delete;
  GraphState& operator=(const GraphState&) = delete;
  ~GraphState();

  Context context;
  CUgraph definition = nullptr;
  CUgraphExec executable = nullptr;
  size_t nodes = 0;
  /// This is what the nodes take of a queue, beside the one slot of the graph's launch.
  runtime::QueueLoad load_of_nodes;
  /// The next launch also carries the nodes that were changed since the last.
  mutable std::atomic<uint64_t> changed_bytes = 0;
  std::vector<runtime::CapturedLaunch> launches;
  /// Each launch allocates this memory anew, so it may be freed only after the last one.
  std::vector<std::shared_ptr<const void>> lasting_allocations;
};

}  // namespace whittle

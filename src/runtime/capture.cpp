#include "runtime/capture.hpp"

#include "runtime/graph_load.hpp"
#include "runtime/launch_error.hpp"
#include "runtime/module_state.hpp"

namespace whittle {
namespace {

void instantiate(const toolkit::Driver& driver, detail::GraphState& graph) {
  const CUresult status = driver.cuGraphInstantiateWithFlags.attempt(
      &graph.executable, graph.definition,
      graph.lasting_allocations.empty() ? 0 : CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH);
  if (status == CUDA_SUCCESS) return;
  // A capture takes a launch that the kernel's registers do not allow, so its cause is named only now.
  constexpr const char* kCall = "cuGraphInstantiateWithFlags";
  for (const runtime::CapturedLaunch& launch : graph.launches) {
    if (runtime::has_too_many_threads(launch.kernel, launch.config))
      runtime::throw_launch_error(status, kCall, launch.kernel, launch.config);
  }
  toolkit::throw_driver_error(status, kCall);
}

/// Sends the graph to the GPU now. Its first launch would otherwise do that, and a large graph would fill the stream's
/// queue.
void upload_ahead(const detail::GraphState& graph) {
  const toolkit::Driver& driver = graph.context.state().driver;
  const runtime::RelaxedCapture relaxed(driver);
  driver.cuGraphUpload(graph.executable,
                       Stream(graph.context, {.tracking = Tracking::off, .non_blocking = true}).handle());
}

}  // namespace

cuuint64_t runtime::capture_id_of(const detail::StreamState& stream) noexcept {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  cuuint64_t id = 0;
  stream.context.state().driver.capture_info.attempt(stream.handle.get(), &status, &id, nullptr, nullptr, nullptr);
  return status == CU_STREAM_CAPTURE_STATUS_NONE ? 0 : id;
}

void runtime::capture_launch(const detail::StreamState& stream, const Kernel& kernel, const LaunchConfig& config,
                             std::span<const Argument> arguments, const std::function<void()>& send) {
  detail::ContextState& context = stream.context.state();
  const std::lock_guard lock(context.capture_mutex);
  send();
  const auto capture = context.captures.find(capture_id_of(stream));
  if (capture == context.captures.end()) {
    if (auto module = kernel.state().module.lock()) context.modules_in_foreign_graphs.insert(std::move(module));
    return;
  }
  // The stream's next operation would depend on the launch alone, which is how its node is found.
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  const CUgraphNode* last_nodes = nullptr;
  size_t count = 0;
  context.driver.capture_info(stream.handle.get(), &status, nullptr, nullptr, &last_nodes, &count);
  CapturedLaunch launch{kernel, config, {}, count == 1 ? last_nodes[0] : nullptr};
  for (const Argument& argument : arguments)
    launch.arguments.emplace_back(static_cast<const char*>(argument.data), argument.size);
  capture->second->launches.push_back(std::move(launch));
}

Graph Stream::capture(const std::function<void()>& work) const {
  const runtime::CurrentContext driver(context());
  detail::ContextState& shared = context().state();
  const auto graph = std::make_shared<detail::GraphState>(context());
  runtime::Capture capture;
  driver->cuStreamBeginCapture(handle(), CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
  const cuuint64_t id = runtime::capture_id_of(*state_);
  const auto end_capture = [&] {
    const std::lock_guard lock(shared.capture_mutex);
    shared.captures.erase(id);
    shared.capture_count = shared.captures.size();
    return driver->cuStreamEndCapture.attempt(handle(), &graph->definition);
  };
  try {
    {
      const std::lock_guard lock(shared.capture_mutex);
      shared.captures.emplace(id, &capture);
      shared.capture_count = shared.captures.size();
    }
    work();
  } catch (...) {
    end_capture();
    throw;
  }
  if (const CUresult status = end_capture(); status != CUDA_SUCCESS)
    toolkit::throw_driver_error(status, "cuStreamEndCapture");
  state_->finish_frees();

  graph->launches = std::move(capture.launches);
  for (const std::weak_ptr<const void>& allocation : capture.allocations) {
    if (auto lasting = allocation.lock()) graph->lasting_allocations.push_back(std::move(lasting));
  }
  driver->cuGraphGetNodes(graph->definition, nullptr, &graph->nodes);
  graph->load_of_nodes = runtime::load_of_nodes(shared.driver, graph->definition);
  instantiate(shared.driver, *graph);
  upload_ahead(*graph);
  return Graph(graph);
}

}  // namespace whittle

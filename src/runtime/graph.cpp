#include "whittle/graph.hpp"

#include <utility>

#include "runtime/stream_state.hpp"

namespace whittle {

struct detail::GraphState {
  explicit GraphState(const Context& its_context) : context(its_context) {}
  GraphState(const GraphState&) = delete;
  GraphState& operator=(const GraphState&) = delete;
  ~GraphState() {
    runtime::release_in(context, [this](const toolkit::Driver& driver) {
      if (executable != nullptr) driver.cuGraphExecDestroy.attempt(executable);
      if (definition != nullptr) driver.cuGraphDestroy.attempt(definition);
    });
  }

  Context context;
  CUgraph definition = nullptr;
  CUgraphExec executable = nullptr;
  size_t nodes = 0;
  std::vector<Kernel> kernels;
};

CUgraphExec Graph::handle() const { return state_->executable; }
CUgraph Graph::definition() const { return state_->definition; }
size_t Graph::node_count() const { return state_->nodes; }

Graph Stream::capture(const std::function<void()>& work) const {
  const runtime::CurrentContext driver(context());
  const auto graph = std::make_shared<detail::GraphState>(context());
  driver->cuStreamBeginCapture(handle(), CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
  state_->is_capturing = true;
  const auto end_capture = [&] {
    const CUresult status = driver->cuStreamEndCapture.attempt(handle(), &graph->definition);
    const std::lock_guard lock(state_->capture_mutex);
    graph->kernels = std::exchange(state_->captured_kernels, {});
    state_->is_capturing = false;
    return status;
  };
  try {
    work();
  } catch (...) {
    end_capture();
    throw;
  }
  if (const CUresult status = end_capture(); status != CUDA_SUCCESS)
    toolkit::throw_driver_error(status, "cuStreamEndCapture");
  driver->cuGraphGetNodes(graph->definition, nullptr, &graph->nodes);
  driver->cuGraphInstantiateWithFlags(&graph->executable, graph->definition, 0);
  return Graph(graph);
}

void Stream::launch(const Graph& graph) const {
  const runtime::CurrentContext driver(context());
  driver->cuGraphLaunch(graph.handle(), handle());
  state_->count(std::max<size_t>(graph.node_count(), 1), 0);
}

}  // namespace whittle

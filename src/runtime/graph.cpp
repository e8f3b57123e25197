#include "whittle/graph.hpp"

#include "runtime/argument_check.hpp"
#include "runtime/capture.hpp"
#include "runtime/module_state.hpp"
#include "support/text.hpp"

namespace whittle {

detail::GraphState::~GraphState() {
  runtime::release_in(context, [this](const toolkit::Driver& driver) {
    if (executable != nullptr) driver.cuGraphExecDestroy.attempt(executable);
    if (definition != nullptr) driver.cuGraphDestroy.attempt(definition);
  });
}

CUgraphExec Graph::handle() const { return state_->executable; }
CUgraph Graph::definition() const { return state_->definition; }
size_t Graph::node_count() const { return state_->nodes; }
size_t Graph::launch_count() const { return state_->launches.size(); }

void Graph::set_arguments(size_t launch, const std::vector<Argument>& arguments) const {
  if (launch >= launch_count())
    throw Error(ErrorKind::usage, concat("the graph has no launch ", launch, "; it has ", launch_count(), ", from 0"));
  const runtime::CapturedLaunch& captured = state_->launches[launch];
  runtime::ArgumentValues values(captured.kernel.name(), captured.kernel.state().known_parameters(), arguments);
  const runtime::CurrentContext driver(state_->context);
  CUDA_KERNEL_NODE_PARAMS node{};
  driver->cuGraphKernelNodeGetParams(captured.node, &node);
  node.kernelParams = values.pointers();
  node.extra = nullptr;
  driver->cuGraphExecKernelNodeSetParams(handle(), captured.node, &node);
  constexpr size_t kBytesOfANode = 2048;
  state_->changed_bytes += kBytesOfANode + values.bytes();
}

void Stream::launch(const Graph& graph) const {
  const runtime::CurrentContext driver(context());
  driver->cuGraphLaunch(graph.handle(), handle());
  runtime::QueueLoad load = graph.state().load_of_nodes;
  state_->count(load += runtime::QueueLoad::of(1, graph.state().changed_bytes.exchange(0)));
}

}  // namespace whittle

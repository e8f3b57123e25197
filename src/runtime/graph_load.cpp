#include "runtime/graph_load.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>
#include <vector>

namespace whittle::runtime {
namespace {

/// The GPU runs these one after another by itself. Any other node, such as a copy or a fill, may take a slot.
bool needs_no_slot(const toolkit::Driver& driver, CUgraphNode node) {
  CUgraphNodeType type{};
  driver.cuGraphNodeGetType(node, &type);
  return type == CU_GRAPH_NODE_TYPE_KERNEL || type == CU_GRAPH_NODE_TYPE_MEM_ALLOC ||
         type == CU_GRAPH_NODE_TYPE_MEM_FREE;
}

}  // namespace

QueueLoad load_of_nodes(const toolkit::Driver& driver, CUgraph graph) {
  size_t count = 0;
  driver.cuGraphGetNodes(graph, nullptr, &count);
  if (count == 0 || !driver.graph_edges.exists()) return QueueLoad::of(count, 0);
  std::vector<CUgraphNode> nodes(count);
  driver.cuGraphGetNodes(graph, nodes.data(), &count);
  driver.graph_edges(graph, nullptr, nullptr, nullptr, &count);
  std::vector<CUgraphNode> from(count);
  std::vector<CUgraphNode> to(count);
  std::vector<uint64_t> edge_kinds(count);
  if (count != 0) driver.graph_edges(graph, from.data(), to.data(), edge_kinds.data(), &count);

  const auto light =
      static_cast<size_t>(std::ranges::count_if(nodes, [&](CUgraphNode node) { return needs_no_slot(driver, node); }));
  // The driver spreads parallel branches over its channels, where each takes a slot. They may all be this stream's.
  const size_t slots = std::min(nodes.size() - light + width_of_graph(nodes, from, to), nodes.size() + 1) - 1;
  QueueLoad load = QueueLoad::of(slots, 0);
  load.graph_nodes = nodes.size() - slots;
  return load;
}

size_t width_of_graph(std::span<const CUgraphNode> nodes, std::span<const CUgraphNode> from,
                      std::span<const CUgraphNode> to) {
  std::unordered_map<CUgraphNode, std::vector<CUgraphNode>> successors;
  std::unordered_map<CUgraphNode, size_t> open_dependencies;
  for (size_t i = 0; i < from.size(); ++i) {
    successors[from[i]].push_back(to[i]);
    ++open_dependencies[to[i]];
  }
  std::vector<CUgraphNode> level;
  std::ranges::copy_if(nodes, std::back_inserter(level),
                       [&](CUgraphNode node) { return !open_dependencies.contains(node); });
  size_t width = 0;
  while (!level.empty()) {
    width = std::max(width, level.size());
    for (CUgraphNode node : std::exchange(level, {})) {
      for (CUgraphNode next : successors[node]) {
        if (--open_dependencies[next] == 0) level.push_back(next);
      }
    }
  }
  return width;
}

}  // namespace whittle::runtime

#pragma once

#include <span>

#include "runtime/capacity_model.hpp"
#include "toolkit/driver.hpp"

namespace whittle::runtime {

/// Returns what a graph's nodes take of a stream's queue, beside the one slot of its launch.
QueueLoad load_of_nodes(const toolkit::Driver& driver, CUgraph graph);

/// Returns the most nodes that lie at one depth of a graph. Edge i leads from `from[i]` to `to[i]`.
size_t width_of_graph(std::span<const CUgraphNode> nodes, std::span<const CUgraphNode> from,
                      std::span<const CUgraphNode> to);

}  // namespace whittle::runtime

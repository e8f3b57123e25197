#pragma once

#include <cuda.h>

#include <cstddef>
#include <memory>

namespace whittle {

namespace detail {
struct GraphState;
}

/// Work that Stream::capture recorded, ready to launch. It keeps its kernels alive, but not their memory.
class Graph {
 public:
  CUgraphExec handle() const;
  /// Returns the graph that handle() was instantiated from.
  CUgraph definition() const;
  std::size_t node_count() const;

  /// This is for Whittle's own use.
  explicit Graph(std::shared_ptr<const detail::GraphState> state) : state_(std::move(state)) {}

 private:
  std::shared_ptr<const detail::GraphState> state_;
};

}  // namespace whittle

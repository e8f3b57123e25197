#pragma once

#include <cuda.h>

#include <cstddef>
#include <memory>
#include <vector>

#include "whittle/launch.hpp"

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

  /// Returns how many kernels were launched through a Stream during the capture.
  std::size_t launch_count() const;
  /// Gives new arguments to one of those launches, counted from 0. They are checked as in Stream::launch. The change
  /// holds for all copies of the graph, from its next launch on. No other thread may use the graph meanwhile.
  template <class... Arguments>
  void set_arguments(std::size_t launch, const Arguments&... arguments) const {
    set_arguments(launch, std::vector<Argument>{Argument::of(arguments)...});
  }
  void set_arguments(std::size_t launch, const std::vector<Argument>& arguments) const;

  /// This is for Whittle's own use.
  explicit Graph(std::shared_ptr<const detail::GraphState> state) : state_(std::move(state)) {}
  const detail::GraphState& state() const { return *state_; }

 private:
  std::shared_ptr<const detail::GraphState> state_;
};

}  // namespace whittle

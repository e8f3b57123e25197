#pragma once

#include <cuda.h>

#include <array>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "whittle/event.hpp"
#include "whittle/graph.hpp"
#include "whittle/kernel.hpp"
#include "whittle/queue.hpp"

namespace whittle {

namespace detail {
class StreamState;

/// Takes whatever a T* does, and a DeviceMemory. Its bytes are those of the pointer.
template <class T>
struct PointerOrMemory {
  // NOLINTBEGIN(google-explicit-constructor): these are the conversions of a call
  PointerOrMemory(T* given = nullptr) : pointer(given) {}
  PointerOrMemory(const DeviceMemory& memory) : pointer(memory.as<T>()) {}
  template <class Other, class = std::enable_if_t<std::is_convertible_v<Other, T*>>>
  PointerOrMemory(Other&& other) : pointer(std::forward<Other>(other)) {}
  // NOLINTEND(google-explicit-constructor)

  T* pointer;
};

/// Says what a typed launch takes for a parameter, and keeps the argument out of template argument deduction.
template <class T>
struct Accepted {
  using Type = T;
};
template <class T>
struct Accepted<T*> {
  using Type = PointerOrMemory<T>;
};
}  // namespace detail

struct StreamOptions {
  Tracking tracking = Tracking::sampled;
  bool non_blocking = false;  ///< If this is set, the stream and the default stream do not wait for each other.
  int priority = 0;
};

/// A CUDA stream that knows how full its queue is. Any number of threads may use one.
class Stream {
 public:
  explicit Stream(const Context& context, const StreamOptions& options = {});
  /// Whittle never destroys a borrowed stream. A default stream is taken to be that of Context::current().
  /// CU_STREAM_PER_THREAD stands for the stream of whichever thread calls, and each thread's is counted alone.
  static Stream borrow(CUstream handle, Tracking tracking = Tracking::sampled);

  CUstream handle() const;
  const Context& context() const;

  /// Throws a usage Error if the arguments do not fit the kernel. Blocks while the queue is full.
  template <class... Arguments>
  void launch(const Kernel& kernel, const LaunchConfig& config, const Arguments&... arguments) const {
    submit_values(kernel, config, Submit::checked, arguments...);
  }
  template <class... Parameters>
  void launch(const TypedKernel<Parameters...>& kernel, const LaunchConfig& config,
              const typename detail::Accepted<Parameters>::Type&... arguments) const {
    submit_values(kernel.kernel(), config, Submit::typed, arguments...);
  }
  /// This overload is for arguments that are known only at run time.
  void launch(const Kernel& kernel, const LaunchConfig& config, const std::vector<Argument>& arguments) const;
  void launch(const Graph& graph) const;

  /// These work like launch, but return false rather than risk blocking.
  template <class... Arguments>
  [[nodiscard]] bool try_launch(const Kernel& kernel, const LaunchConfig& config, const Arguments&... arguments) const {
    return submit_values(kernel, config, Submit::checked_if_free, arguments...);
  }
  template <class... Parameters>
  [[nodiscard]] bool try_launch(const TypedKernel<Parameters...>& kernel, const LaunchConfig& config,
                                const typename detail::Accepted<Parameters>::Type&... arguments) const {
    return submit_values(kernel.kernel(), config, Submit::typed_if_free, arguments...);
  }
  [[nodiscard]] bool try_launch(const Kernel& kernel, const LaunchConfig& config,
                                const std::vector<Argument>& arguments) const;

  void fill(const DeviceMemory& memory, unsigned char byte) const;
  void copy(const DeviceMemory& destination, const DeviceMemory& source) const;
  /// These two return at once. The host's memory is read or written when the stream comes to the copy.
  void upload(const DeviceMemory& destination, const PinnedMemory& source) const;
  void download(const PinnedMemory& destination, const DeviceMemory& source) const;
  /// Returns memory that exists from this point in the stream, until the point at which its last copy is dropped.
  /// Neither step waits for the GPU. Another stream that uses the memory must be ordered between the two by events.
  DeviceMemory allocate(std::size_t bytes) const;
  void record(const Event& event) const;
  void wait(const Event& event) const;
  void synchronize() const;
  /// Records what `work` submits to this stream, in place of running it.
  Graph capture(const std::function<void()>& work) const;

  /// `capacity` and `free` are for launches with this many bytes of parameters, or by default for launches like the
  /// last one. This never waits for the stream. The first call of this or of try_launch may measure the GPU, as
  /// QueueCapacity::of does.
  QueueState queue(std::optional<std::size_t> parameter_bytes = std::nullopt) const;
  /// Sleeps until fewer than `depth` operations are pending. Returns false if `timeout` came first.
  bool wait_below(std::uint64_t depth, std::optional<std::chrono::nanoseconds> timeout = std::nullopt) const;
  /// Tells the stream of operations that were just submitted through handle().
  void account(std::uint64_t operations, std::size_t parameter_bytes_each = 0) const;

 private:
  enum class Submit { checked, typed, checked_if_free, typed_if_free };

  explicit Stream(std::shared_ptr<detail::StreamState> state) : state_(std::move(state)) {}

  template <class... Arguments>
  bool submit_values(const Kernel& kernel, const LaunchConfig& config, Submit how, const Arguments&... values) const {
    const std::array<Argument, sizeof...(Arguments)> arguments{Argument::of(values)...};
    return submit(kernel, config, how, arguments.data(), arguments.size());
  }
  bool submit(const Kernel& kernel, const LaunchConfig& config, Submit how, const Argument* arguments,
              std::size_t count) const;

  std::shared_ptr<detail::StreamState> state_;
};

}  // namespace whittle

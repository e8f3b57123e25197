#pragma once

#include <cuda.h>

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "whittle/launch.hpp"

namespace whittle {

class Module;
template <class... Parameters>
class TypedKernel;
namespace detail {
struct KernelState;
}

struct KernelAttributes {
  int registers = 0;
  int shared_bytes = 0;  ///< This counts only static shared memory.
  int local_bytes = 0;
  int constant_bytes = 0;
  int max_threads_per_block = 0;
};

/// A launch shape that fills the device.
struct Occupancy {
  int grid = 0;
  int block = 0;
};

/// A kernel in a context. It keeps its module alive.
class Kernel {
 public:
  /// `context` is the one that the function was loaded in.
  static Kernel borrow(CUfunction handle, const Context& context = Context::current());
#ifdef CUDART_VERSION
  /// Takes a `__global__` function that nvcc compiled into this program, on the runtime's current device.
  template <class... Parameters>
  static Kernel from_global(void (*function)(Parameters...)) {
    cudaFunction_t handle = nullptr;
    if (const cudaError_t status = cudaGetFuncBySymbol(&handle, reinterpret_cast<const void*>(function))) {
      throw Error(ErrorKind::driver, std::string("cudaGetFuncBySymbol failed: ") + cudaGetErrorString(status),
                  "cudaGetFuncBySymbol", status);
    }
    return borrow_with_types(handle, {Argument::of_type<Parameters>()...});
  }
#endif

  CUfunction handle() const;
  const std::string& name() const;
  const std::string& symbol() const;
  const Context& context() const;
  Module module() const;
  /// This is empty if nothing is known of the parameters. Launches are then not checked.
  const std::optional<std::vector<Parameter>>& parameters() const;
  /// Returns text such as "saxpy(float a, float* y)".
  std::string signature() const;

  KernelAttributes attributes() const;
  int max_blocks_per_multiprocessor(int block_size, std::size_t shared_bytes = 0) const;
  int max_active_clusters(const LaunchConfig& config) const;
  Occupancy best_occupancy(std::size_t shared_bytes = 0) const;

  /// Throws a usage Error, which names the parameter, unless these arguments fit.
  void check(const Argument* arguments, std::size_t count) const;
  /// Checks the types now, so that launches need not.
  template <class... Parameters>
  TypedKernel<Parameters...> typed() const {
    return TypedKernel<Parameters...>(*this);
  }

  /// This is for Whittle's own use.
  explicit Kernel(std::shared_ptr<detail::KernelState> state) : state_(std::move(state)) {}
  detail::KernelState& state() const { return *state_; }

 private:
  static Kernel borrow_with_types(CUfunction handle, const std::vector<Argument>& types);

  std::shared_ptr<detail::KernelState> state_;
};

/// A kernel whose arguments the C++ compiler checks and converts, as for a function call.
template <class... Parameters>
class TypedKernel {
 public:
  explicit TypedKernel(Kernel kernel) : kernel_(std::move(kernel)) {
    constexpr std::array<Argument, sizeof...(Parameters)> kTypes{Argument::of_type<Parameters>()...};
    kernel_.check(kTypes.data(), kTypes.size());
  }

  CUfunction handle() const { return kernel_.handle(); }
  const Kernel& kernel() const { return kernel_; }

 private:
  Kernel kernel_;
};

}  // namespace whittle

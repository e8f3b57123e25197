#pragma once

#include <cuda.h>

#include <memory>
#include <string_view>
#include <vector>

#include "whittle/context.hpp"
#include "whittle/kernel.hpp"
#include "whittle/memory.hpp"

namespace whittle {

namespace detail {
struct ModuleState;
}

/// Code that is loaded in a context.
class Module {
 public:
  /// Whittle never unloads a borrowed module.
  static Module borrow(CUmodule handle, const Context& context = Context::current());

  CUmodule handle() const;
  const Context& context() const;
  /// Finds a kernel by the name that it was asked for by, its C++ name or its symbol. If there is none, the error
  /// suggests the nearest names.
  Kernel kernel(std::string_view name) const;
  /// For a cubin, a fatbin or a borrowed module, this needs a driver for CUDA 12.4 or later.
  std::vector<Kernel> kernels() const;
  /// Finds a `__device__` or `__constant__` variable, such as "table" or "ns::table". The result keeps the module
  /// alive.
  DeviceMemory global(std::string_view name) const;

  /// This is for Whittle's own use.
  explicit Module(std::shared_ptr<detail::ModuleState> state) : state_(std::move(state)) {}

 private:
  std::shared_ptr<detail::ModuleState> state_;
};

}  // namespace whittle

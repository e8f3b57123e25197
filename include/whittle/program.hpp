#pragma once

#include <memory>
#include <string>
#include <vector>

#include "whittle/jit.hpp"
#include "whittle/memory.hpp"

namespace whittle {

/// Holds a source, and compiles each of its kernels when it is first asked for. Copies share their kernels and
/// variables, and any thread may use one.
class Program {
 public:
  /// Reads the request's file if it has no text, and compiles nothing. `request.kernels` may name instantiations that
  /// will be asked for later, so that those which use variables go into one module.
  explicit Program(Request request, Compiler compiler = default_compiler());

  /// Compiles a kernel such as "scale<float>" and loads it. Throws as Compiler::compile does.
  Kernel kernel(const std::string& name, const Context& context = Context::current()) const;
  /// Does the same for several kernels at once, in workers.
  std::vector<Kernel> kernels(const std::vector<std::string>& names, const Context& context = Context::current()) const;
  /// Finds a `__device__` or `__constant__` variable. All of the program's kernels in that context share it.
  DeviceMemory global(const std::string& name, const Context& context = Context::current()) const;

  /// These two compile each kernel by itself and load nothing, so they need no GPU.
  Image image(const std::string& name) const;
  std::vector<Image> images(const std::vector<std::string>& names) const;

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace whittle

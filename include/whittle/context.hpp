#pragma once

#include <cuda.h>

#include <string>
#include <string_view>
#include <vector>

#include "whittle/image.hpp"

namespace whittle {

class Module;
namespace detail {
struct ContextState;
}

/// A module in a context, whoever loaded it.
struct LoadedModule {
  CUmodule handle = nullptr;  ///< This is null if the driver has not yet shown it to the module's owner.
  bool loaded_by_whittle = false;
  std::string cubin{};  ///< This is set for the modules that were seen through watch_modules().
};

/// A CUDA context. Whittle makes it current where it must, on any thread, and puts the previous one back.
/// Like every wrapper here, it is cheap to copy, and copies share the one handle.
class Context {
 public:
  /// Returns the context that the CUDA runtime, PyTorch and CuPy use too. It stays retained until the process ends.
  static Context primary(int device = 0);
  /// Returns this thread's current context, or else primary(0).
  static Context current();
  /// Whittle never destroys a borrowed context.
  static Context borrow(CUcontext handle);
  static int device_count();

  CUcontext handle() const;
  /// Unlike the handle, the id is never reused, not even after a reset.
  unsigned long long id() const;
  CUdevice device() const;
  std::string device_name() const;
  /// Returns a name such as "sm_90".
  std::string arch() const;
  int attribute(CUdevice_attribute which) const;
  void make_current() const;
  void synchronize() const;

  /// Equal code gives the same module, with the same global variables, while that module is in use or recently was.
  Module load(const Image& image) const;
  /// Loads PTX text, a cubin or a fatbin as a module of its own.
  Module load_code(std::string_view bytes) const;
  Module load_file(const std::string& path) const;
  /// Lists Whittle's modules, and those that others have loaded since watch_modules() was called.
  std::vector<LoadedModule> modules() const;

  bool operator==(const Context& other) const { return state_ == other.state_; }
  bool operator!=(const Context& other) const { return state_ != other.state_; }

  /// This is for Whittle's own use.
  detail::ContextState& state() const { return *state_; }

 private:
  explicit Context(detail::ContextState& state) : state_(&state) {}

  detail::ContextState* state_;
};

/// From now on, Context::modules also lists what any other code loads. It loads CUPTI, which serves only one client
/// in a process, so it throws under a profiler.
void watch_modules();

}  // namespace whittle

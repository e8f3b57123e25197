#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "image/image_data.hpp"
#include "whittle/module.hpp"

namespace whittle::detail {

struct ModuleState;

/// runtime/shared_variables.hpp says why a launch may have to copy a constant.
struct ConstantCopy {
  CUdeviceptr destination;
  DeviceMemory source;
};

struct KernelState {
  Context context;
  CUfunction handle = nullptr;
  std::string name{};
  std::string symbol{};
  std::optional<std::vector<Parameter>> parameters{};
  std::weak_ptr<ModuleState> module{};  ///< This is empty for a borrowed kernel. Otherwise the module owns this state.
  std::atomic<size_t> allowed_shared_bytes = 0;
  std::mutex mutex{};  ///< This guards raising the limit of shared memory.
  std::vector<ConstantCopy> constant_copies{};

  const std::vector<Parameter>* known_parameters() const { return parameters ? &*parameters : nullptr; }
  /// Raises the kernel's limit of dynamic shared memory where it must.
  void allow_shared(size_t bytes);
};

struct ModuleState {
  ModuleState(const Context& its_context, CUmodule its_handle, bool owned)
      : context(its_context), handle(its_handle), is_owned(owned) {}
  ModuleState(const ModuleState&) = delete;
  ModuleState& operator=(const ModuleState&) = delete;
  ~ModuleState();

  Context context;
  CUmodule handle;
  bool is_owned;
  std::vector<KernelInfo> known_kernels;  ///< These come from the image or the PTX. The driver is asked for the rest.
  std::vector<LoweredName> names;
  std::vector<DeviceMemory> bound_variables;  ///< These keep the modules that they belong to alive.
  std::mutex mutex;
  std::map<std::string, KernelState, std::less<>> kernels;  ///< The keys are symbols.
};

/// Fills in the symbol, the name and the parameters, as far as the driver and the mangled name tell them.
void describe_from_driver(KernelState& kernel);

}  // namespace whittle::detail

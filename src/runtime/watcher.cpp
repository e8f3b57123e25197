#include "runtime/watcher.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <utility>

#include "runtime/context_state.hpp"
#include "support/text.hpp"
#include "toolkit/installation.hpp"
#include "whittle/error.hpp"

namespace whittle {
namespace {

// CUPTI's headers are a package of their own. These are the few numbers and layouts of its callback interface that
// are needed, which have been the same in every release.
constexpr uint32_t kDriverCalls = 1;
constexpr uint32_t kResources = 3;
constexpr uint32_t kModuleLoaded = 6;
constexpr uint32_t kModuleUnloading = 7;
constexpr uint32_t kCallReturned = 1;
// These are cuModuleLoad, cuModuleLoadData, cuModuleLoadDataEx, cuModuleLoadFatBinary and cuLibraryGetModule.
constexpr std::array<uint32_t, 5> kCallsThatGiveModules{18, 19, 20, 21, 682};

// These are cuLaunchKernel and cuLaunchCooperativeKernel, each for both default streams. cuLaunchKernelEx follows.
constexpr std::array<uint32_t, 4> kLaunches{307, 442, 477, 478};
constexpr std::array<uint32_t, 2> kExtendedLaunches{652, 653};

struct ModuleResource {
  uint32_t id;
  size_t size;
  const char* cubin;
};

struct ResourceEvent {
  CUcontext context;
  CUstream stream;
  const ModuleResource* module;
};

struct DriverCall {
  uint32_t callback_site;
  const char* name;
  void* const* arguments;
  const CUresult* result;
  const char* symbol;
};

struct ModuleKey {
  unsigned long long context_id;
  uint32_t cupti_module_id;

  auto operator<=>(const ModuleKey&) const = default;
};

struct WatchedModules {
  std::mutex mutex;
  std::map<ModuleKey, LoadedModule> modules;
};

WatchedModules& watched() {
  static auto* const instance =
      new WatchedModules;  // It is never destroyed, because modules unload while the process exits.
  return *instance;
}

/// CUPTI gives a module's code but not its handle. The handle shows in the call that loads it, or in its first launch.
thread_local std::optional<ModuleKey> loaded_in_this_call;

void on_resource(uint32_t event_id, const ResourceEvent& event) {
  unsigned long long context = 0;
  if (toolkit::Driver::get().cuCtxGetId.attempt(event.context, &context) != CUDA_SUCCESS) return;
  const ModuleKey key{context, event.module->id};
  const std::lock_guard lock(watched().mutex);
  if (event_id == kModuleUnloading) {
    watched().modules.erase(key);
  } else {
    watched().modules[key].cubin.assign(event.module->cubin, event.module->size);
    loaded_in_this_call = key;
  }
}

/// The runtime launches by a CUkernel, which stands for a function in each context.
CUmodule module_launched(void* kernel_or_function) {
  const toolkit::Driver& driver = toolkit::Driver::get();
  auto* function = static_cast<CUfunction>(kernel_or_function);
  CUmodule module = nullptr;
  if (driver.cuFuncGetModule.attempt(&module, function) == CUDA_SUCCESS) return module;
  if (driver.cuKernelGetFunction.attempt(&function, static_cast<CUkernel>(kernel_or_function)) == CUDA_SUCCESS) {
    driver.cuFuncGetModule.attempt(&module, function);
  }
  return module;
}

void on_call(uint32_t call_id, const DriverCall& call) {
  const bool gives_module = std::ranges::count(kCallsThatGiveModules, call_id) != 0;
  if (call.callback_site != kCallReturned && !gives_module) return;
  const std::optional<ModuleKey> key = std::exchange(loaded_in_this_call, std::nullopt);
  if (call.callback_site != kCallReturned || !key || *call.result != CUDA_SUCCESS) return;
  const bool takes_config_first = std::ranges::count(kExtendedLaunches, call_id) != 0;
  CUmodule handle = gives_module ? *static_cast<CUmodule*>(call.arguments[0])
                                 : module_launched(call.arguments[takes_config_first ? 1 : 0]);
  const std::lock_guard lock(watched().mutex);
  const auto module = watched().modules.find(*key);
  if (module == watched().modules.end()) return;
  // A module may load for another reason just before a launch of an older one.
  const bool is_its_own =
      gives_module || (call.symbol != nullptr && contains(module->second.cubin, concat(".text.", call.symbol, '\0')));
  if (is_its_own) module->second.handle = handle;
}

void on_event(void* /*user*/, uint32_t domain, uint32_t event_id, const void* data) {
  if (domain == kResources) on_resource(event_id, *static_cast<const ResourceEvent*>(data));
  if (domain == kDriverCalls) on_call(event_id, *static_cast<const DriverCall*>(data));
}

void subscribe() {
  const int major = toolkit::Driver::get().version().major;
  const std::string sibling =
      toolkit::find_sibling(toolkit::find_installation({}, toolkit::BundledHeaders::unused), "libcupti.so.");
  const toolkit::SharedLibrary cupti(sibling.empty() ? concat("libcupti.so.", major) : sibling,
                                     "install conda's cuda-cupti or pip's nvidia-cuda-cupti beside NVRTC");
  const auto check = [](int status, const char* call) {
    if (status == 0) return;
    throw Error(ErrorKind::environment, concat(call, " failed with status ", status, "; a profiler may be using CUPTI"),
                call, status);
  };
  void* subscriber = nullptr;
  check(cupti.require<int(void**, decltype(&on_event), void*)>("cuptiSubscribe")(&subscriber, on_event, nullptr),
        "cuptiSubscribe");
  auto* const enable = cupti.require<int(uint32_t, void*, uint32_t, uint32_t)>("cuptiEnableCallback");
  for (const uint32_t event : {kModuleLoaded, kModuleUnloading})
    check(enable(1, subscriber, kResources, event), "cuptiEnableCallback");
  for (const std::span<const uint32_t> calls :
       {std::span<const uint32_t>(kCallsThatGiveModules), {kLaunches}, {kExtendedLaunches}}) {
    for (const uint32_t call : calls) check(enable(1, subscriber, kDriverCalls, call), "cuptiEnableCallback");
  }
}

}  // namespace

void watch_modules() {
  static std::mutex mutex;
  static bool subscribed = false;
  const std::lock_guard lock(mutex);
  if (!subscribed) subscribe();
  subscribed = true;
}

std::vector<LoadedModule> runtime::watched_modules(const Context& context) {
  std::vector<LoadedModule> modules;
  const std::lock_guard lock(watched().mutex);
  for (const auto& [key, module] : watched().modules) {
    if (key.context_id == context.id()) modules.push_back(module);
  }
  return modules;
}

}  // namespace whittle

#include "whittle/module.hpp"

#include <algorithm>

#include "image/signature.hpp"
#include "image/suggestions.hpp"
#include "runtime/context_state.hpp"
#include "runtime/module_state.hpp"
#include "support/text.hpp"

namespace whittle {
namespace {

using detail::ModuleState;
using runtime::CurrentContext;

/// Returns nothing if the module has no such function.
std::optional<Kernel> find_symbol(const std::shared_ptr<ModuleState>& module, const std::string& symbol) {
  const CurrentContext driver(module->context);
  const std::lock_guard lock(module->mutex);
  auto kernel = module->kernels.find(symbol);
  if (kernel == module->kernels.end()) {
    // This also loads the function, which lazy loading would leave to a launch, where it may wait for the GPU.
    const runtime::RelaxedCapture relaxed(module->context.state().driver);
    CUfunction handle = nullptr;
    const CUresult status = driver->cuModuleGetFunction.attempt(&handle, module->handle, symbol.c_str());
    if (status == CUDA_ERROR_NOT_FOUND) return std::nullopt;
    if (status != CUDA_SUCCESS) toolkit::throw_driver_error(status, "cuModuleGetFunction");
    kernel = module->kernels.try_emplace(symbol, module->context, handle, symbol, symbol).first;
    detail::KernelState& state = kernel->second;
    state.module = module;
    const auto info = std::ranges::find(module->known_kernels, symbol, &KernelInfo::symbol);
    // An empty list may also mean that the parameters could not be seen, as in LTO-IR.
    if (info == module->known_kernels.end() || info->parameters.empty()) describe_from_driver(state);
    if (info != module->known_kernels.end()) {
      state.name = info->name;
      if (!info->parameters.empty()) state.parameters = info->parameters;
    }
  }
  return Kernel({module, &kernel->second});
}

std::vector<std::string> symbols_in(const ModuleState& module) {
  std::vector<std::string> symbols;
  const CurrentContext driver(module.context);
  if (!driver->list_functions.exists() && !module.known_kernels.empty()) {
    for (const KernelInfo& kernel : module.known_kernels) symbols.push_back(kernel.symbol);
    return symbols;
  }
  unsigned count = 0;
  driver->function_count(&count, module.handle);
  std::vector<CUfunction> functions(count);
  if (count != 0) driver->list_functions(functions.data(), count, module.handle);
  for (CUfunction function : functions) {
    const char* symbol = nullptr;
    driver->function_name(&symbol, function);
    symbols.emplace_back(symbol);
  }
  std::ranges::sort(symbols);
  return symbols;
}

std::string without_spaces(std::string_view name) {
  std::string result(name);
  std::erase(result, ' ');
  return result;
}

/// A variable's symbol follows from its name alone.
std::string mangle_variable(std::string_view name) {
  std::string symbol = "_ZN";
  for (const std::string_view part : split(name, ':')) {
    if (!part.empty()) symbol += concat(part.size(), part);
  }
  return contains(name, "::") ? symbol + "E" : std::string(name);
}

}  // namespace

ModuleState::~ModuleState() {
  if (is_owned)
    runtime::release_in(context, [this](const toolkit::Driver& driver) { driver.cuModuleUnload.attempt(handle); });
}

Module Module::borrow(CUmodule handle, const Context& context) {
  if (handle == nullptr) throw Error(ErrorKind::usage, "cannot borrow a null module");
  return Module(std::make_shared<ModuleState>(context, handle, false));
}

CUmodule Module::handle() const { return state_->handle; }
const Context& Module::context() const { return state_->context; }

std::vector<Kernel> Module::kernels() const {
  std::vector<Kernel> kernels;
  for (const std::string& symbol : symbols_in(*state_)) {
    if (std::optional<Kernel> kernel = find_symbol(state_, symbol)) kernels.push_back(std::move(*kernel));
  }
  return kernels;
}

Kernel Module::kernel(std::string_view name) const {
  std::string symbol(name);
  const auto lowered = std::ranges::find(state_->names, name, &detail::LoweredName::expression);
  const auto known = std::ranges::find(state_->known_kernels, name, &KernelInfo::name);
  if (lowered != state_->names.end()) symbol = lowered->symbol;
  if (known != state_->known_kernels.end()) symbol = known->symbol;
  if (std::optional<Kernel> kernel = find_symbol(state_, symbol)) return std::move(*kernel);

  std::vector<std::string> names;
  std::vector<std::string> matches;
  for (const std::string& candidate : symbols_in(*state_)) {
    names.push_back(image::kernel_name(candidate));
    if (without_spaces(names.back()) == without_spaces(name)) matches.push_back(candidate);
  }
  if (matches.size() > 1)
    throw Error(ErrorKind::usage, concat("'", name, "' is overloaded; use one of the symbols ", join(matches, ", ")));
  if (std::optional<Kernel> kernel = matches.empty() ? std::nullopt : find_symbol(state_, matches[0]))
    return std::move(*kernel);
  throw Error(ErrorKind::usage, concat("the module has no kernel '", name, "'; ", image::suggest_kernel(name, names)),
              "cuModuleGetFunction", CUDA_ERROR_NOT_FOUND);
}

DeviceMemory Module::global(std::string_view name) const {
  std::string symbol = mangle_variable(name);
  for (const detail::LoweredName& lowered : state_->names) {
    if (lowered.expression == name || lowered.expression == concat("&", name)) symbol = lowered.symbol;
  }
  CUdeviceptr address = 0;
  size_t bytes = 0;
  const CUresult status =
      CurrentContext(context())->cuModuleGetGlobal.attempt(&address, &bytes, handle(), symbol.c_str());
  if (status == CUDA_ERROR_NOT_FOUND) {
    throw Error(ErrorKind::usage,
                concat("the module has no variable '", name, "'; for a static or template one, put \"&", name,
                       "\" in Request::names"),
                "cuModuleGetGlobal", status);
  }
  if (status != CUDA_SUCCESS) toolkit::throw_driver_error(status, "cuModuleGetGlobal");
  return {context(), address, bytes, state_};
}

}  // namespace whittle

#include "runtime/loading.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "image/signature.hpp"
#include "runtime/code_check.hpp"
#include "runtime/context_state.hpp"
#include "runtime/watcher.hpp"
#include "support/file.hpp"
#include "support/text.hpp"

namespace whittle {
namespace {

using ModulePointer = std::shared_ptr<detail::ModuleState>;

/// Unused modules stay loaded up to this many, so that a repeated jit() loads nothing.
constexpr size_t kRecentModules = 256;

std::string explain_load_failure(CUresult status, const std::string& code, const Context& context) {
  const std::string driver = context.state().driver.version().name();
  if (status == CUDA_ERROR_UNSUPPORTED_PTX_VERSION) {
    return concat("the PTX has version ", before(after(code, ".version "), "\n"), ", from CUDA ",
                  before(after(code, "release "), ","), ", and the driver is for CUDA ", driver,
                  "; emit a cubin or update the driver");
  }
  if (code.starts_with(runtime::kTileIrMagic)) {
    return concat("the code is Tile IR, which needs a driver that is as new as the NVRTC that made it; the GPU is ",
                  context.arch(), " and the driver is for CUDA ", driver);
  }
  const std::string target = runtime::target_of(code);
  const bool is_unlinked = runtime::is_relocatable(code);
  const bool is_for_other_gpu = status == CUDA_ERROR_NO_BINARY_FOR_GPU && target != context.arch();
  return concat(target.empty() ? "" : concat("the code is for ", target, ", "), "the GPU is ", context.arch(),
                " and the driver is for CUDA ", driver, is_for_other_gpu ? "; compile it for " + context.arch() : "",
                is_unlinked ? "; relocatable code must be linked first" : "");
}

ModulePointer load_module(const Context& context, const std::string& code,
                          const std::vector<runtime::BoundVariable>& bound = {}) {
  const runtime::CurrentContext driver(context);
  const runtime::RelaxedCapture relaxed(context.state().driver);
  std::array<char, 4096> log{};
  std::vector<const char*> symbols;
  std::vector<CUdeviceptr> addresses;
  for (const auto& [symbol, memory] : bound) {
    symbols.push_back(symbol.c_str());
    addresses.push_back(memory.handle());
  }
  const auto as_value = [](size_t number) { return std::bit_cast<void*>(number); };
  std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, CU_JIT_GLOBAL_SYMBOL_NAMES,
                     CU_JIT_GLOBAL_SYMBOL_ADDRESSES, CU_JIT_GLOBAL_SYMBOL_COUNT};
  std::array<void*, 5> values{log.data(), as_value(log.size() - 1), static_cast<void*>(symbols.data()),
                              addresses.data(), as_value(bound.size())};
  CUmodule handle = nullptr;
  const CUresult status =
      driver->cuModuleLoadDataEx.attempt(&handle, code.c_str(), bound.empty() ? 2U : 5U, options.data(), values.data());
  if (status != CUDA_SUCCESS) {
    throw Error(ErrorKind::driver,
                std::string(trim(concat("cuModuleLoadDataEx failed: ", driver->describe(status), ": ",
                                        explain_load_failure(status, code, context), "\n", log.data()))),
                "cuModuleLoadDataEx", status);
  }
  return std::make_shared<detail::ModuleState>(context, handle, true);
}

/// The caller holds the context's mutex.
void register_module(detail::ContextState& context, const ModulePointer& module) {
  if (context.modules.size() == context.modules.capacity()) {
    std::erase_if(context.modules, [](const auto& known) { return known.expired(); });
    std::erase_if(context.modules_by_image, [](const auto& known) { return known.second.expired(); });
  }
  context.modules.push_back(module);
}

Module load_bytes(const Context& context, std::string_view bytes, std::string_view origin) {
  bytes = without_byte_order_mark(bytes);
  std::string code(bytes);
  const bool is_ptx = runtime::check_code(code, origin) == runtime::CodeFormat::ptx;
  if (is_ptx) std::erase(code, '\r');
  const ModulePointer module = load_module(context, code);
  const image::SignatureReader signatures(nullptr);
  for (const image::PtxDefinition& definition : image::read_definitions(is_ptx ? std::string_view(code) : "")) {
    if (definition.kind != image::PtxDefinition::Kind::entry) continue;
    const std::string symbol(definition.symbol);
    module->known_kernels.push_back({image::kernel_name(symbol), symbol, signatures.parameters_of(definition)});
  }
  const std::lock_guard lock(context.state().mutex);
  register_module(context.state(), module);
  return Module(module);
}

/// The caller holds the context's mutex.
ModulePointer load_image(const Context& context, const Image& image, const std::string& code,
                         const std::vector<runtime::BoundVariable>& bound) {
  if (image.emit() == Emit::ltoir)
    throw Error(ErrorKind::usage, "LTO-IR cannot be loaded; link it with Compiler::link first");
  ModulePointer module = load_module(context, code, bound);
  module->known_kernels = image.kernels();
  module->names = image.data()->names;
  for (const runtime::BoundVariable& variable : bound) module->bound_variables.push_back(variable.memory);
  register_module(context.state(), module);
  return module;
}

}  // namespace

ModulePointer runtime::load_privately(const Context& context, const Image& image, const std::string& code,
                                      const std::vector<BoundVariable>& bound) {
  const std::lock_guard lock(context.state().mutex);
  return load_image(context, image, code, bound);
}

Module Context::load(const Image& image) const {
  const runtime::CurrentContext current(*this);
  Hasher hasher;
  hasher.add(image.data()->code_digest);
  for (const detail::LoweredName& name : image.data()->names) hasher.add(name.expression);
  const Digest key = hasher.finish();
  ModulePointer retired;  // Unloading waits for the GPU, so it happens after the lock is released.
  const std::lock_guard lock(state_->mutex);
  if (ModulePointer known = state_->modules_by_image[key].lock()) return Module(std::move(known));
  const ModulePointer module = load_image(*this, image, image.code(), {});
  state_->modules_by_image[key] = module;
  state_->recent_modules.push_back(module);
  if (state_->recent_modules.size() > kRecentModules) {
    retired = std::move(state_->recent_modules.front());
    state_->recent_modules.pop_front();
  }
  return Module(module);
}

Module Context::load_code(std::string_view bytes) const { return load_bytes(*this, bytes, "the code"); }

Module Context::load_file(const std::string& path) const {
  try {
    return load_bytes(*this, read_file(path), "'" + path + "'");
  } catch (const std::system_error& error) {
    throw Error(ErrorKind::usage, error.what());
  }
}

std::vector<LoadedModule> Context::modules() const {
  std::vector<LoadedModule> modules = runtime::watched_modules(*this);
  const std::lock_guard lock(state_->mutex);
  for (const auto& known : state_->modules) {
    const ModulePointer module = known.lock();
    if (!module) continue;
    const auto seen = std::ranges::find(modules, module->handle, &LoadedModule::handle);
    (seen != modules.end() ? *seen : modules.emplace_back(LoadedModule{module->handle})).loaded_by_whittle = true;
  }
  return modules;
}

}  // namespace whittle

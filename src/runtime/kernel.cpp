#include "whittle/kernel.hpp"

#include "image/signature.hpp"
#include "runtime/argument_check.hpp"
#include "runtime/context_state.hpp"
#include "runtime/launch_attributes.hpp"
#include "runtime/module_state.hpp"
#include "support/text.hpp"
#include "toolkit/developer_tool.hpp"

namespace whittle {

using runtime::CurrentContext;

namespace {

int attribute_of(const detail::KernelState& kernel, CUfunction_attribute which) {
  int value = 0;
  CurrentContext(kernel.context)->cuFuncGetAttribute(&value, which, kernel.handle);
  return value;
}

}  // namespace

void detail::KernelState::allow_shared(size_t bytes) {
  if (bytes <= allowed_shared_bytes.load(std::memory_order_acquire)) return;
  const std::lock_guard lock(mutex);
  // The driver's default is 48 KiB less the kernel's static shared memory.
  if (bytes > static_cast<size_t>(attribute_of(*this, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES))) {
    const int fixed = attribute_of(*this, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    const int most = context.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    if (bytes > static_cast<size_t>(most - fixed)) {
      throw Error(ErrorKind::usage, concat(name, " asks for ", bytes, " bytes of dynamic and ", fixed,
                                           " of static shared memory, and a block has at most ", most));
    }
    CurrentContext(context)->cuFuncSetAttribute(handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                                static_cast<int>(bytes));
  }
  allowed_shared_bytes = std::max(bytes, allowed_shared_bytes.load());
}

void detail::describe_from_driver(KernelState& kernel) {
  const CurrentContext driver(kernel.context);
  const char* symbol = nullptr;
  if (driver->function_name.attempt(&symbol, kernel.handle) == CUDA_SUCCESS) kernel.symbol = symbol;
  kernel.name = kernel.symbol.empty() ? "kernel" : image::kernel_name(kernel.symbol);
  // The driver tells the number of parameters only by a call that fails, and a tool would report that as an error.
  if (!driver->parameter_info.exists() || toolkit::is_under_developer_tool()) return;
  std::vector<Parameter> parameters;
  for (size_t offset = 0, size = 0;
       driver->parameter_info.attempt(kernel.handle, parameters.size(), &offset, &size) == CUDA_SUCCESS;) {
    parameters.push_back({.size = size});
  }
  const std::vector<std::string> types = image::parameter_types(kernel.symbol);
  for (size_t i = 0; types.size() == parameters.size() && i < types.size(); ++i) {
    parameters[i].type = types[i];
    parameters[i].kind = image::kind_of_type(types[i]);
  }
  kernel.parameters = std::move(parameters);
}

Kernel Kernel::borrow(CUfunction handle, const Context& context) {
  if (handle == nullptr) throw Error(ErrorKind::usage, "cannot borrow a null function");
  auto state = std::make_shared<detail::KernelState>(context, handle);
  CurrentContext(context)->load_function.attempt(handle);
  describe_from_driver(*state);
  return Kernel(std::move(state));
}

Kernel Kernel::borrow_with_types(CUfunction handle, const std::vector<Argument>& types) {
  Kernel kernel = borrow(handle);
  std::vector<Parameter> parameters = kernel.parameters().value_or(std::vector<Parameter>());
  parameters.resize(types.size());
  for (size_t i = 0; i < types.size(); ++i) {
    parameters[i].kind = types[i].kind;
    parameters[i].size = types[i].size;
  }
  kernel.state_->parameters = std::move(parameters);
  return kernel;
}

CUfunction Kernel::handle() const { return state_->handle; }
const std::string& Kernel::name() const { return state_->name; }
const std::string& Kernel::symbol() const { return state_->symbol; }
const Context& Kernel::context() const { return state_->context; }
const std::optional<std::vector<Parameter>>& Kernel::parameters() const { return state_->parameters; }

Module Kernel::module() const {
  if (auto owner = state_->module.lock()) return Module(std::move(owner));
  CUmodule module = nullptr;
  CurrentContext(context())->cuFuncGetModule(&module, handle());
  return Module::borrow(module, context());
}

std::string Kernel::signature() const {
  const auto& known = parameters();
  return known ? runtime::format_signature(name(), *known) : name() + "(...)";
}

void Kernel::check(const Argument* arguments, size_t count) const {
  const runtime::ArgumentValues checked(name(), state_->known_parameters(), {arguments, count});
}

KernelAttributes Kernel::attributes() const {
  return {.registers = attribute_of(*state_, CU_FUNC_ATTRIBUTE_NUM_REGS),
          .shared_bytes = attribute_of(*state_, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
          .local_bytes = attribute_of(*state_, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
          .constant_bytes = attribute_of(*state_, CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES),
          .max_threads_per_block = attribute_of(*state_, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)};
}

int Kernel::max_blocks_per_multiprocessor(int block_size, size_t shared_bytes) const {
  state_->allow_shared(shared_bytes);
  int blocks = 0;
  CurrentContext(context())->cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, handle(), block_size, shared_bytes);
  return blocks;
}

int Kernel::max_active_clusters(const LaunchConfig& config) const {
  state_->allow_shared(config.shared_bytes);
  int clusters = 0;
  CurrentContext(context())->cuOccupancyMaxActiveClusters(&clusters, handle(),
                                                          runtime::ExtendedLaunch(config, nullptr).get());
  return clusters;
}

Occupancy Kernel::best_occupancy(size_t shared_bytes) const {
  state_->allow_shared(shared_bytes);
  Occupancy best;
  CurrentContext(context())->cuOccupancyMaxPotentialBlockSize(&best.grid, &best.block, handle(), nullptr, shared_bytes,
                                                              0);
  return best;
}

}  // namespace whittle

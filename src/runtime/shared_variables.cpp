#include "runtime/shared_variables.hpp"

#include <algorithm>

#include "image/ptx.hpp"
#include "runtime/cubin_symbols.hpp"
#include "runtime/loading.hpp"
#include "support/text.hpp"

namespace whittle::runtime {
namespace {

using image::without_unit_names;

[[noreturn]] void refuse_to_share(const Image& image, std::string_view reason) {
  throw Error(ErrorKind::usage,
              concat("'", image.kernels().at(0).name, "' cannot share variables with the kernels that are loaded, as ",
                     reason, "; name it in the program's Request::kernels, so that it is compiled with them"));
}

}  // namespace

bool may_share_state(const Image& image) {
  const detail::SharedState& state = image.data()->shared_state;
  // Each module holds all of the source's variables, so large ones must not be loaded again for each kernel.
  constexpr uint64_t kLargeVariable = 1 << 20U;
  const auto is_large = [](const CubinVariable& variable) { return variable.bytes >= kLargeVariable; };
  return !state.is_known || !state.variables.empty() || state.points_to_code ||
         std::ranges::any_of(variables_in(image.code()), is_large);
}

std::optional<Kernel> SharingModules::find_kernel(std::string_view name, std::string_view symbol) const {
  const std::string wanted = without_unit_names(std::string(symbol));
  for (const auto& [image, module] : modules_) {
    for (const KernelInfo& kernel : image.kernels()) {
      if (kernel.name == name || without_unit_names(kernel.symbol) == wanted) return module.kernel(kernel.symbol);
    }
  }
  return std::nullopt;
}

DeviceMemory SharingModules::global(std::string_view name) const { return modules_.at(0).module.global(name); }

std::optional<DeviceMemory> SharingModules::find_variable(std::string_view symbol) const {
  const std::string wanted = without_unit_names(std::string(symbol));
  for (const auto& [image, module] : modules_) {
    for (const CubinVariable& variable : variables_in(image.code())) {
      if (without_unit_names(variable.symbol) == wanted) return module.global(variable.symbol);
    }
  }
  return std::nullopt;
}

void SharingModules::load_first(const Image& image) {
  modules_.push_back({image, Module(load_privately(context_, image, image.code(), {}))});
}

Kernel SharingModules::load_later(const Image& image) {
  const detail::SharedState& state = image.data()->shared_state;
  if (!state.is_known) refuse_to_share(image, "the server is too old to say which it uses");
  if (image.emit() != Emit::cubin && !state.variables.empty()) refuse_to_share(image, "it is PTX and not a cubin");
  std::string code = image.code();
  std::vector<BoundVariable> bound;
  std::vector<BoundVariable> constants;
  for (const CubinVariable& variable : variables_in(image.code())) {
    const auto used = std::ranges::find(state.variables, variable.symbol, &detail::UsedVariable::symbol);
    const std::optional<DeviceMemory> first =
        used != state.variables.end() ? find_variable(variable.symbol) : std::nullopt;
    if (!first) continue;
    if (state.points_to_code) refuse_to_share(image, "it uses pointers to functions, which hold in one module only");
    if (first->size() != variable.bytes)
      refuse_to_share(image, concat("the size of ", image::demangle(variable.symbol), " has changed"));
    (used->is_constant ? constants : bound).push_back({variable.symbol, *first});
    if (!used->is_constant) make_undefined(code, variable);
  }
  const Module module(load_privately(context_, image, code, bound));
  Kernel kernel = module.kernel(image.kernels().at(0).symbol);
  for (const auto& [symbol, first] : constants)
    kernel.state().constant_copies.push_back({module.global(symbol).handle(), first});
  modules_.push_back({image, module});
  return kernel;
}

}  // namespace whittle::runtime

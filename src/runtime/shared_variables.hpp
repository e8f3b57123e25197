#pragma once

#include <optional>

#include "runtime/module_state.hpp"

// The driver gives each module variables of its own. So a Program puts the kernels that use any into one module. An
// instantiation that is first asked for after that gets a later module, which must use the earlier one's variables:
//
//   - The driver binds a `__device__` or `__managed__` variable to the earlier one's address, when it loads the code.
//   - Code can read a `__constant__` variable only from its own module, so each launch first copies the earlier one.

namespace whittle::runtime {

/// Holds the modules of one Program in one context, apart from those whose kernels share nothing.
class SharingModules {
 public:
  explicit SharingModules(const Context& context) : context_(context) {}

  bool is_empty() const { return modules_.empty(); }
  /// Finds a kernel by its C++ name, or by the symbol that it has in another image of the source.
  std::optional<Kernel> find_kernel(std::string_view name, std::string_view symbol) const;
  DeviceMemory global(std::string_view name) const;

  void load_first(const Image& image);
  /// The image must be of one kernel. Throws a usage Error if that cannot share what it uses.
  Kernel load_later(const Image& image);

 private:
  struct Loaded {
    Image image;
    Module module;
  };

  /// Returns the first copy of the variable that was loaded.
  std::optional<DeviceMemory> find_variable(std::string_view symbol) const;

  Context context_;
  std::vector<Loaded> modules_;
};

/// Tells whether the image's kernel belongs into a sharing module.
bool may_share_state(const Image& image);

}  // namespace whittle::runtime

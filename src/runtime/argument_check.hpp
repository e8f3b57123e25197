#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "whittle/launch.hpp"

namespace whittle::runtime {

/// Returns text such as "saxpy(float a, float* y)". A parameter of unknown type is described, as in "4-byte float".
std::string format_signature(const std::string& kernel, const std::vector<Parameter>& parameters);

/// A launch's arguments as the driver takes them.
class ArgumentValues {
 public:
  /// Throws a usage Error that names the first parameter whose argument is missing, or of another size or kind. An
  /// integer passes for one of another size if its value fits. If `parameters` is null, nothing is checked.
  /// The arguments must outlive this object.
  [[gnu::always_inline]] ArgumentValues(const std::string& kernel, const std::vector<Parameter>* parameters,
                                        std::span<const Argument> arguments)
      : arguments_(arguments) {
    if (arguments.size() > few_.size()) [[unlikely]]
      make_room();
    for (size_t i = 0; i < arguments.size(); ++i)
      pointers_[i] = const_cast<void*>(arguments[i].data);  // NOLINT(*-const-cast): the driver only reads them
    const auto is_same = [](const Parameter& parameter, const Argument& argument) {
      return parameter.size == argument.size && parameter.kind == argument.kind;
    };
    if (parameters != nullptr && !std::ranges::equal(*parameters, arguments, is_same)) check(kernel, *parameters);
  }
  ArgumentValues(const ArgumentValues&) = delete;
  ArgumentValues& operator=(const ArgumentValues&) = delete;

  void** pointers() { return pointers_; }
  /// Returns the room that they take together, which may be too high by a little padding.
  size_t bytes() const {
    size_t bytes = 0;
    for (const Argument& argument : arguments_) {
      // The parameter's alignment is not known here. It is at most the largest power of two that divides its size.
      const size_t alignment = std::clamp<size_t>(argument.size & -argument.size, 1, 16);
      bytes = ((bytes + alignment - 1) & -alignment) + argument.size;
    }
    return bytes;
  }

 private:
  /// Few launches need these vectors. They are allocated on demand, so the others have nothing to set up or free.
  struct Overflow {
    std::vector<void*> pointers;
    std::vector<Argument> arguments;
    std::vector<uint64_t> integers;
  };

  void make_room();
  void check(const std::string& kernel, const std::vector<Parameter>& parameters);

  std::span<const Argument> arguments_;
  std::unique_ptr<Overflow> overflow_;
  std::array<void*, 32> few_;
  void** pointers_ = few_.data();
};

}  // namespace whittle::runtime

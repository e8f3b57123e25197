#pragma once

#include <algorithm>
#include <array>
#include <forward_list>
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
  ArgumentValues(const std::string& kernel, const std::vector<Parameter>* parameters,
                 std::span<const Argument> arguments)
      : many_(arguments.size() > few_.size() ? arguments.size() : 0) {
    void** const values = pointers();
    for (size_t i = 0; i < arguments.size(); ++i) {
      values[i] = const_cast<void*>(arguments[i].data);  // NOLINT(*-const-cast): the driver only reads them
      add_bytes(arguments[i].size);
    }
    if (parameters != nullptr) check(kernel, *parameters, arguments);
  }

  void** pointers() { return many_.empty() ? few_.data() : many_.data(); }
  /// Returns the room that they take together, which may be too high by a little padding.
  size_t bytes() const { return bytes_; }

 private:
  void check(const std::string& kernel, const std::vector<Parameter>& parameters, std::span<const Argument> arguments);
  void add_bytes(size_t size) {
    // The parameter's alignment is not known here. It is at most the largest power of two that divides its size.
    const size_t alignment = std::clamp<size_t>(size & -size, 1, 16);
    bytes_ = ((bytes_ + alignment - 1) & -alignment) + size;
  }

  std::array<void*, 32> few_;
  std::vector<void*> many_;
  std::forward_list<uint64_t> resized_integers_;
  size_t bytes_ = 0;
};

}  // namespace whittle::runtime

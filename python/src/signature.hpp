#pragma once

#include <span>

#include "arrays.hpp"
#include "whittle/launch.hpp"

namespace whittle::python {

/// The bytes of each argument of a launch.
struct PackedArguments {
  std::vector<std::string> values;

  /// The result points into this object.
  std::vector<Argument> for_launch() const;
};

/// A kernel's parameters, prepared for checking what Python passes for them.
class Signature {
 public:
  Signature(const std::string& kernel, const std::vector<Parameter>& parameters);

  /// Throws a usage Error that names the first parameter which its value does not fit.
  PackedArguments pack(std::span<const Value> values, bool allows_strides) const;
  bool may_write(size_t index) const { return slots_.at(index).may_write; }
  /// Returns the parameter's name, or else its number from 1.
  const std::string& label(size_t index) const { return slots_.at(index).label; }
  [[noreturn]] void refuse(size_t index, std::string_view cause) const;

 private:
  struct Slot {
    Parameter parameter;
    std::string label;
    /// These describe the pointee of a pointer, and otherwise the parameter itself.
    std::optional<Components> components{};
    bool takes_either_sign = false;
    bool may_be_pointer = false;  ///< Its type is not known, and it has a pointer's size.
    bool may_write = false;
  };

  static std::string pack_pointer(const Slot& slot, const Value& value, bool allows_strides);
  static std::string pack_by_value(const Slot& slot, const Value& value);

  std::string text_;
  std::vector<Slot> slots_;
};

}  // namespace whittle::python

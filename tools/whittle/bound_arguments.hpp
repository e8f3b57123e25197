#pragma once

#include "device_buffer.hpp"
#include "whittle/compiler.hpp"

namespace whittle::cli {

/// Tells whether a kernel can only read through a pointer of this type.
bool points_to_const(std::string_view type);

/// What was typed for one parameter of a kernel, ready for a launch.
struct BoundArgument {
  std::string label;  ///< This is the parameter's name, or else its number from 1.
  Parameter parameter;
  std::string scalar{};
  std::optional<DeviceBuffer> buffer{};

  bool is_output() const;
};

class BoundArguments {
 public:
  /// `request` is what `kernel` was compiled from. Throws a usage Error that names the parameter.
  BoundArguments(const Compiler& compiler, const Request& request, const Kernel& kernel,
                 const std::vector<std::string>& texts, uint64_t seed);

  const std::vector<BoundArgument>& all() const { return arguments_; }
  /// The result points into this object.
  std::vector<Argument> for_launch() const;
  void reset_buffers(const Stream& stream) const;
  /// Throws a usage Error if a parameter of this kernel has another type than the arguments were made for.
  void require_same_parameters(const Kernel& kernel) const;

  /// These find a buffer by its name or its number. The second takes a value such as `y=FILE`. They throw a usage
  /// Error.
  const BoundArgument& buffer_named(std::string_view flag, std::string_view name) const;
  const BoundArgument& buffer_in(std::string_view flag, std::string_view value) const;

 private:
  std::string signature_;
  std::vector<BoundArgument> arguments_;
};

}  // namespace whittle::cli

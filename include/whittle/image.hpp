#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "whittle/diagnostic.hpp"
#include "whittle/report.hpp"

namespace whittle {

namespace detail {
struct ImageData;
}

/// The resources that ptxas gave a kernel.
struct KernelResources {
  int registers = 0;
  int shared_bytes = 0;  ///< This counts only static shared memory.
  int stack_bytes = 0;
  int spill_store_bytes = 0;
  int spill_load_bytes = 0;
};

enum class ParameterKind { unknown, integer, floating_point, pointer, aggregate };

/// One parameter of a kernel. A field that cannot be worked out is empty or unknown.
struct Parameter {
  std::string name{};
  std::string type{};  ///< Typedefs are resolved where possible, as in "const float*" or "unsigned long".
  ParameterKind kind = ParameterKind::unknown;
  std::size_t size = 0;
};

struct KernelInfo {
  std::string name{};    ///< This is the name that it was asked for by, or else its C++ name.
  std::string symbol{};  ///< The driver knows the kernel by this name.
  std::vector<Parameter> parameters{};
  std::optional<KernelResources> resources{};
};

/// Compiled code. Copies share it, and it never changes.
class Image {
 public:
  Image(std::shared_ptr<const detail::ImageData> data, Report report);

  /// Returns the cubin, the LTO-IR or the PTX text. Its c_str() suits the driver's load calls.
  const std::string& code() const;
  /// Says what code() is. If the GPU is newer than NVRTC, it is PTX even though a cubin was asked for.
  Emit emit() const;
  const std::string& arch() const;
  /// Returns the compiler's warnings.
  const std::string& log() const;
  std::vector<Diagnostic> diagnostics() const { return parse_diagnostics(log()); }
  /// Lists the kernels that were asked for, or all of them if none was.
  const std::vector<KernelInfo>& kernels() const;
  /// Returns the lowered name of a kernel or a name expression. Throws if the image has no such name.
  const std::string& symbol(std::string_view name) const;
  const Report& report() const { return report_; }

  /// This is for Whittle's own use.
  const std::shared_ptr<const detail::ImageData>& data() const { return data_; }

 private:
  std::shared_ptr<const detail::ImageData> data_;
  Report report_;
};

}  // namespace whittle

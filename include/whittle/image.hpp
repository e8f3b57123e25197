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

/// What ptxas gave a kernel.
struct KernelResources {
  int registers = 0;
  int shared_bytes = 0;  ///< Static shared memory.
  int stack_bytes = 0;
  int spill_store_bytes = 0;
  int spill_load_bytes = 0;
};

enum class ParameterKind { unknown, integer, floating_point, pointer, aggregate };

/// One parameter of a kernel. What cannot be told is empty or unknown.
struct Parameter {
  std::string name{};
  std::string type{};  ///< With typedefs resolved where possible: "const float*", "unsigned long".
  ParameterKind kind = ParameterKind::unknown;
  std::size_t size = 0;
};

struct KernelInfo {
  std::string name{};    ///< As it was asked for, or else as C++ spells it.
  std::string symbol{};  ///< As the driver knows it.
  std::vector<Parameter> parameters{};
  std::optional<KernelResources> resources{};
};

/// Compiled code. Copies share it, and it never changes.
class Image {
 public:
  Image(std::shared_ptr<const detail::ImageData> data, Report report);

  /// The cubin, the LTO-IR or the PTX text. c_str() suits the driver's load calls.
  const std::string& code() const;
  /// What code() is. It is PTX, though a cubin was asked for, where the GPU is newer than NVRTC.
  Emit emit() const;
  const std::string& arch() const;
  /// The compiler's warnings.
  const std::string& log() const;
  std::vector<Diagnostic> diagnostics() const { return parse_diagnostics(log()); }
  /// The kernels asked for, or without any, all of them.
  const std::vector<KernelInfo>& kernels() const;
  /// The lowered name of a kernel or a name expression. Throws if it has none.
  const std::string& symbol(std::string_view name) const;
  const Report& report() const { return report_; }

  /// For Whittle's own use.
  const std::shared_ptr<const detail::ImageData>& data() const { return data_; }

 private:
  std::shared_ptr<const detail::ImageData> data_;
  Report report_;
};

}  // namespace whittle

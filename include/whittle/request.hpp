#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace whittle {

enum class Emit {
  cubin,  ///< If the kernels are all Tile kernels, which no cubin can hold, the image is Tile IR instead.
  ptx,
  ltoir,
  tileir,  ///< This holds the source's Tile kernels, and needs NVRTC 13.3 or later.
};

/// Says what NVRTC is given to parse.
enum class HeaderMode {
  sliced,   ///< It gets the reachable part of its built-in header and of every included one.
  minimal,  ///< It gets Whittle's small intrinsics.h in place of the built-in header.
  stock,    ///< It gets everything, as it would without Whittle.
  exact,    ///< It gets Request::exact_header in place of the built-in header and the includes.
};

/// Describes one compile. Fields are only ever added at the end.
struct Request {
  /// This is the source text. If it is empty, `file` is read.
  std::string source{};
  /// This is the source's name in diagnostics. `#include "..."` looks in its folder first.
  std::string file{};
  /// These name the kernels to compile, such as "scale<float>". If any is named, the others are left out.
  std::vector<std::string> kernels{};
  /// These are more name expressions to lower, such as "&ns::table". They leave nothing out.
  std::vector<std::string> names{};
  /// This is a target such as "sm_90", "sm_90a" or "compute_80". If it is empty, the first GPU's is used, or sm_75
  /// without a GPU.
  std::string arch{};
  Emit emit = Emit::cubin;
  HeaderMode header_mode = HeaderMode::sliced;
  /// This maps a name in an #include to the text of an in-memory header.
  std::map<std::string, std::string> headers{};
  std::vector<std::string> include_dirs{};
  /// Each is "NAME" or "NAME=VALUE".
  std::vector<std::string> defines{};
  /// These are any other options of NVRTC.
  std::vector<std::string> options{};
  /// If this is set, host code and standard headers are rejected, as NVRTC rejects them. Otherwise sliced mode
  /// compiles such a source as nvcc would.
  bool strict = false;
  /// This is the path of a header that `whittle-clang trim` made for this source. Naming one selects HeaderMode::exact.
  std::string exact_header{};
  /// If this is set, the source gets nvcc's meaning even if NVRTC would accept it, and so has no `__CUDACC_RTC__`.
  bool as_nvcc = false;
};

std::string_view to_string(Emit emit);
std::string_view to_string(HeaderMode mode);

}  // namespace whittle

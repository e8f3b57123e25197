#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace whittle {

enum class Emit { cubin, ptx, ltoir };

/// What NVRTC is given to parse.
enum class HeaderMode {
  sliced,   ///< The reachable part of its built-in header and of every included one.
  minimal,  ///< Whittle's small intrinsics.h in place of the built-in header.
  stock,    ///< Everything, as without Whittle.
  exact,    ///< Request::exact_header in place of the built-in header and the includes.
};

/// One compile. Fields are only ever added at the end.
struct Request {
  /// The source text. Where it is empty, `file` is read.
  std::string source{};
  /// The source's name in diagnostics. `#include "..."` looks in its folder first.
  std::string file{};
  /// Kernels to compile, such as "scale<float>". If any is named, the others are left out.
  std::vector<std::string> kernels{};
  /// More name expressions to lower, such as "&ns::table". They leave nothing out.
  std::vector<std::string> names{};
  /// "sm_90", "sm_90a", "compute_80". Empty means the first GPU's, or sm_75 without a GPU.
  std::string arch{};
  Emit emit = Emit::cubin;
  HeaderMode header_mode = HeaderMode::sliced;
  /// In-memory headers, from the name in the #include to the text.
  std::map<std::string, std::string> headers{};
  std::vector<std::string> include_dirs{};
  /// "NAME" or "NAME=VALUE".
  std::vector<std::string> defines{};
  /// Any other options of NVRTC.
  std::vector<std::string> options{};
  /// Rejects host code and standard headers, as NVRTC does, where sliced mode would leave out and stand in for them.
  bool strict = false;
  /// The path of a header that `whittle-clang trim` made for this source. Naming one selects HeaderMode::exact.
  std::string exact_header{};
};

std::string_view to_string(Emit emit);
std::string_view to_string(HeaderMode mode);

}  // namespace whittle

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace whittle::image {

/// A function or a variable that PTX defines at its top level.
struct PtxDefinition {
  enum class Kind { entry, function, variable };

  Kind kind = Kind::variable;
  std::string_view symbol;
  std::string_view text;
};

/// Reads PTX as NVRTC lays it out. The result points into `ptx`.
std::vector<PtxDefinition> read_definitions(std::string_view ptx);

/// Returns the first PTX identifier in `text` at or after `from`, or an empty view at the end of the text.
std::string_view next_symbol(std::string_view text, size_t from);

/// Unnamed namespaces are named after the file and its first external definition. This leaves those names out.
std::string without_unit_names(std::string symbol);

/// Returns the C++ name with its parameters, or the symbol itself if it is not mangled.
std::string demangle(const std::string& symbol);

}  // namespace whittle::image

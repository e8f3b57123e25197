#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "image/ptx.hpp"
#include "slice/symbols/unit.hpp"
#include "whittle/image.hpp"

namespace whittle::image {

/// Returns "scale<float>" for the symbol of `void scale<float>(float*)`.
std::string kernel_name(const std::string& symbol);

/// Returns the types in a mangled symbol's parameter list. A C symbol has none.
std::vector<std::string> parameter_types(const std::string& symbol);

/// Classifies a resolved type, such as "const float*". A name that may be a class or an enumeration is unknown.
ParameterKind kind_of_type(std::string_view type);

/// Describes kernels' parameters. PTX has their sizes, but shows a pointer and a 64-bit integer alike.
/// So types come from the mangled name, or for a C kernel from its declaration.
class SignatureReader {
 public:
  /// `unit` may be null, and must outlive this object.
  explicit SignatureReader(const slice::Unit* unit);

  std::vector<Parameter> parameters_of(const PtxDefinition& entry) const;

 private:
  std::vector<Parameter> declared_parameters(const std::string& symbol, size_t count) const;
  std::string resolve(std::string type) const;

  const slice::Unit* unit_;
  std::unordered_multimap<slice::NameId, const slice::Piece*> kernels_;
};

}  // namespace whittle::image

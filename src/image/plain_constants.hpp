#pragma once

#include <set>
#include <string>
#include <string_view>

#include "slice/symbols/unit.hpp"

namespace whittle::image {

/// Tells from a variable's symbol whether its source declares it as a constant without __device__, __constant__ or
/// __managed__. The promise of equal code lets those be absent if they are unused. PTX does not show the difference.
class PlainConstants {
 public:
  PlainConstants() = default;
  explicit PlainConstants(const slice::Unit& unit);

  bool holds(std::string_view symbol) const;

 private:
  std::set<std::string> constants_;  ///< These names have no qualifiers.
  std::set<std::string> others_;     ///< These are the qualified names of other variables, or of their functions.
  std::set<std::string> inline_namespaces_;
};

}  // namespace whittle::image

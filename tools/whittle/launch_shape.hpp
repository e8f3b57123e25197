#pragma once

#include "commands.hpp"
#include "expression.hpp"

namespace whittle::cli {

/// The grid, the block, the cluster and the shared memory of the command line, which may depend on a variant.
class LaunchShape {
 public:
  /// Both of these throw a usage Error that names the flag.
  LaunchShape(const LaunchFlags& flags, const std::vector<Sweep>& sweeps);
  LaunchConfig config_for(const Variant& variant) const;

 private:
  struct Extent {
    std::string problem;  ///< This is the message for values that make no extent.
    std::vector<Expression> axes;

    Extent(std::string text, std::string_view flag, const std::vector<Sweep>& sweeps);
    Dim3 evaluate(const Variant& variant) const;
  };

  Extent grid_;
  Extent block_;
  std::optional<Extent> cluster_;
  Expression shared_bytes_;
  bool is_cooperative_;
};

}  // namespace whittle::cli

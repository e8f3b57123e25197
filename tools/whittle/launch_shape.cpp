#include "launch_shape.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "support/text.hpp"

namespace whittle::cli {

LaunchShape::Extent::Extent(std::string text, std::string_view flag, const std::vector<Sweep>& sweeps)
    : problem(concat(flag, " is '", text, "'; write one to three positive numbers, like 32 or 16,16")) {
  if (text.find_first_not_of("0123456789x ") == std::string::npos && !text.starts_with('x') && !text.ends_with('x'))
    std::ranges::replace(text, 'x', ',');
  axes = Expression::read_list(text, flag, sweeps);
  if (axes.size() > 3) throw Error(ErrorKind::usage, problem);
}

Dim3 LaunchShape::Extent::evaluate(const Variant& variant) const {
  std::array<int64_t, 3> extents{1, 1, 1};
  for (size_t i = 0; i < axes.size(); ++i) {
    extents.at(i) = axes[i].evaluate(variant);
    if (extents.at(i) <= 0 || extents.at(i) > std::numeric_limits<unsigned>::max())
      throw Error(ErrorKind::usage, concat(problem, ", not ", extents.at(i)));
  }
  return {extents[0], extents[1], extents[2]};
}

LaunchShape::LaunchShape(const LaunchFlags& flags, const std::vector<Sweep>& sweeps)
    : grid_(flags.grid, "--grid", sweeps),
      block_(flags.block, "--block", sweeps),
      shared_bytes_(Expression::read(flags.shared_bytes, "--shared", sweeps)),
      is_cooperative_(flags.cooperative) {
  if (!flags.cluster.empty()) cluster_.emplace(flags.cluster, "--cluster", sweeps);
}

LaunchConfig LaunchShape::config_for(const Variant& variant) const {
  const int64_t shared_bytes = shared_bytes_.evaluate(variant);
  if (shared_bytes < 0) throw Error(ErrorKind::usage, concat("--shared is ", shared_bytes, ", which is negative"));
  return {.grid = grid_.evaluate(variant),
          .block = block_.evaluate(variant),
          .shared_bytes = static_cast<size_t>(shared_bytes),
          .cluster = cluster_ ? cluster_->evaluate(variant) : Dim3(0),
          .cooperative = is_cooperative_};
}

}  // namespace whittle::cli

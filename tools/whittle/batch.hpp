#pragma once

#include <string>
#include <vector>

#include "whittle/request.hpp"

namespace whittle::cli {

/// One compile of many.
struct BatchItem {
  Request request;
  std::vector<std::string> swept;  ///< Each is "NAME=VALUE", and is also among the request's defines.
  std::string label;               ///< Messages name the variant by this.
  std::string stem;                ///< Its output's name starts with this, as in "k.TILE=16".
};

/// Combines each file with each combination of the sweeps, which are like "TILE=16,32". The last sweep varies fastest.
/// Throws a usage Error for a malformed sweep, or if two variants would have the same output.
std::vector<BatchItem> expand_batch(const Request& common, const std::vector<std::string>& files,
                                    const std::vector<std::string>& sweeps);

}  // namespace whittle::cli

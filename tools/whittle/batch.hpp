#pragma once

#include <string>
#include <vector>

#include "whittle/request.hpp"

namespace whittle::cli {

/// One compile of many.
struct Variant {
  Request request;
  std::vector<std::string> swept;  ///< "NAME=VALUE", which are also among the request's defines.
  std::string label;               ///< For messages.
  std::string stem;                ///< Of its output: "k.TILE=16".
};

/// Each file with each combination of the sweeps, which are like "TILE=16,32". The last sweep varies fastest.
/// Throws a usage Error, also where two would have the same output.
std::vector<Variant> expand_batch(const Request& common, const std::vector<std::string>& files,
                                  const std::vector<std::string>& sweeps);

}  // namespace whittle::cli

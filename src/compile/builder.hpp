#pragma once

#include <memory>

#include "compile/image_data.hpp"
#include "compile/job.hpp"
#include "compile/workshop.hpp"

namespace whittle::compile {

struct Built {
  detail::ImageData image;
  std::optional<cache::Dependencies> dependencies;  ///< Empty where the result must not be stored.
  bool reused_index = false;
  std::vector<FileTokens> tokens;
  Site site = Site::caller;
};

/// Compiles a job in its header mode. Where slicing fails, stock headers decide. Throws CompileError or Error.
Built build(const Job& job, Workshop& workshop);

}  // namespace whittle::compile

#pragma once

#include <map>

#include "compile/job.hpp"
#include "compile/workshop.hpp"
#include "whittle/image.hpp"

namespace whittle::compile {

struct Generated {
  toolkit::ProgramOutput output;
  std::map<std::string, KernelResources> resources;  ///< By symbol.
};

/// Compiles `program`, records NVRTC's own phases, and takes ptxas's figures out of the log unless the job asks for
/// them.
Generated generate_code(toolkit::Program program, const Job& job, Workshop& workshop);

}  // namespace whittle::compile

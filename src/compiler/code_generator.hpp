#pragma once

#include <map>

#include "compiler/plan.hpp"
#include "headers/compile_context.hpp"
#include "whittle/image.hpp"

namespace whittle::compiler {

struct NvrtcOutput {
  toolkit::ProgramOutput output;
  std::map<std::string, KernelResources> resources;  ///< This maps a kernel's symbol to what ptxas gave it.
};

/// Has NVRTC compile `program`, and takes the measurements that are asked for. They leave no trace in the log.
NvrtcOutput generate_code(toolkit::Program program, const Measurements& measurements, headers::CompileContext& context);

}  // namespace whittle::compiler

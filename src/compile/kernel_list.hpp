#pragma once

#include "compile/code_generator.hpp"
#include "compile/hints.hpp"
#include "slice/unit.hpp"

namespace whittle::compile {

/// The kernels that the job asked for, or all that the code has. `unit`, where there is one, supplies names and types.
std::vector<KernelInfo> list_kernels(const Job& job, const Generated& generated, const slice::Unit* unit);

/// The kernels in the user's own files, with their namespaces.
std::vector<DeclaredKernel> declared_kernels(const slice::Unit& unit);

}  // namespace whittle::compile

#pragma once

#include "compiler/code_generator.hpp"
#include "slice/symbols/unit.hpp"

namespace whittle::compiler {

/// Describes the kernels in `wanted`, or if it is empty, all that the code has. `unit` may be null. It supplies the
/// parameters' names, and the types of a C kernel.
std::vector<KernelInfo> list_kernels(const std::vector<std::string>& wanted, const NvrtcOutput& generated,
                                     const slice::Unit* unit);

struct DeclaredKernel {
  std::string name;  ///< The name includes its namespaces.
  bool is_template = false;
};

/// Lists the kernels that the user's own files declare.
std::vector<DeclaredKernel> declared_kernels(const slice::Unit& unit);

}  // namespace whittle::compiler

#pragma once

#include "interpreter.hpp"

// Each of these adds one part to whittle._core. Results cross as plain dicts, which the package wraps in its own types.

namespace whittle::python {

void bind_compiling(nb::module_& module);
void bind_launching(nb::module_& module);
void bind_tuning(nb::module_& module);
void bind_xla(nb::module_& module);

nb::list to_list(const std::vector<Diagnostic>& diagnostics);

}  // namespace whittle::python

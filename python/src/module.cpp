#include <nanobind/stl/string.h>

#include "bindings.hpp"
#include "json/result.hpp"
#include "whittle/error.hpp"

namespace whittle::python {
namespace {

void raise_in_python(const Error& error) {
  const nb::object raised = python_function("whittle._errors", "from_core")(
      to_str(json::name_for(error.kind())), to_str(error.what()), error.call(), error.status());
  if (const auto* const rejected = dynamic_cast<const CompileError*>(&error)) {
    nb::list hints;
    for (const std::string& hint : rejected->hints()) hints.append(to_str(hint));
    python_function("whittle._errors", "add_log")(raised, to_str(rejected->log()), to_list(rejected->diagnostics()),
                                                  hints);
  }
  PyErr_SetObject(raised.type().ptr(), raised.ptr());
}

}  // namespace
}  // namespace whittle::python

NB_MODULE(_core, module) {
  namespace python = whittle::python;
  nanobind::set_leak_warnings(false);  // The types of arrays are remembered until the process ends.
  nanobind::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const whittle::Error& error) {
      python::raise_in_python(error);
    }
  });
  module.attr("version") = whittle::version();
  python::bind_compiling(module);
  python::bind_launching(module);
  python::bind_tuning(module);
  python::bind_xla(module);
}

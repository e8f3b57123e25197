#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "dtype.hpp"
#include "interpreter.hpp"

namespace whittle::python {

/// A value does not fit its parameter. The message completes a sentence that starts with that parameter.
struct Misfit : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Returns the bytes of a pointer for None or a ctypes.c_void_p. Throws Misfit for anything else.
std::string pack_address(nb::handle object);

/// Returns the bytes of a number, a tuple of numbers or a record, as the parameter's type has them. Throws Misfit.
std::string pack_host_value(nb::handle object, const Parameter& parameter, const std::optional<Components>& components);

}  // namespace whittle::python

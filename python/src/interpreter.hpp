#pragma once

#include <nanobind/nanobind.h>

#include <string_view>

#include "whittle/compiler.hpp"
#include "whittle/error.hpp"

namespace whittle::python {

namespace nb = nanobind;

/// Releases the GIL while it lives. A compile that this thread waits for meanwhile ends on Ctrl-C.
class WithoutGil {
 public:
  WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();

 private:
  bool was_interruptible_;
  PyThreadState* state_;
};

/// Holds the GIL while it lives, for a callback from code that runs under a WithoutGil.
class WithGil {
 public:
  WithGil();
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_{};
};

/// Runs Python's signal handlers, and throws what they raise. It does nothing outside a WithoutGil, since a thread of
/// XLA must not wait for the GIL.
void check_signals();

/// Compiles go to workers, so that Ctrl-C can stop one, and so that Python's threads compile in parallel.
CompilerOptions compiler_options();
/// A forked child gets a new one, since the parent's workers are not its own.
const Compiler& shared_compiler();

/// Bytes that are not UTF-8, as from a header in Latin-1, become U+FFFD.
nb::str to_str(std::string_view text);
/// Returns a function of the package's Python modules.
nb::object python_function(const char* module, const char* name);

}  // namespace whittle::python

#include "interpreter.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <utility>

namespace whittle::python {
namespace {

thread_local bool is_interruptible = false;
/// This is never destroyed, since its destructor would wait for compiles while the interpreter ends.
std::atomic<const Compiler*> compiler_of_this_process = nullptr;

/// While Python ends, it stops a daemon thread that asks for the GIL by unwinding its stack. That would abort the
/// process from a destructor, so the thread sleeps instead, as it does by itself from Python 3.14 on.
void take_gil(const auto& take) noexcept {
  try {
    take();
  } catch (...) {
    for (;;) ::pause();
  }
}

}  // namespace

WithoutGil::WithoutGil() : was_interruptible_(std::exchange(is_interruptible, true)), state_(PyEval_SaveThread()) {}

WithoutGil::~WithoutGil() {
  is_interruptible = was_interruptible_;
  take_gil([this] { PyEval_RestoreThread(state_); });
}

WithGil::WithGil() {
  take_gil([this] { state_ = PyGILState_Ensure(); });
}

void check_signals() {
  if (!is_interruptible) return;
  const WithGil gil;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

CompilerOptions compiler_options() {
  return {.workers = {.deadline = std::chrono::hours(1), .memory_bytes = uint64_t{16} << 30U},
          .check_interrupt = check_signals};
}

const Compiler& shared_compiler() {
  [[maybe_unused]] static const int kRegistered =
      ::pthread_atfork(nullptr, nullptr, [] { compiler_of_this_process = nullptr; });
  const Compiler* known = compiler_of_this_process;
  if (known != nullptr) return *known;
  auto fresh = std::make_unique<const Compiler>(compiler_options());
  return compiler_of_this_process.compare_exchange_strong(known, fresh.get()) ? *fresh.release() : *known;
}

nb::str to_str(std::string_view text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
}

nb::object python_function(const char* module, const char* name) { return nb::module_::import_(module).attr(name); }

}  // namespace whittle::python

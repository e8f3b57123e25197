#include "toolkit/isolation.hpp"

#include <sys/mman.h>
#include <ucontext.h>

#include <clocale>
#include <exception>
#include <mutex>
#include <string>
#include <utility>

namespace whittle::toolkit {
namespace {

/// The first of overlapping compiles notes the locale, and the last puts it back.
class LocaleKeeper {
 public:
  LocaleKeeper() {
    const std::lock_guard lock(state().mutex);
    if (state().users++ == 0) state().locale = std::setlocale(LC_ALL, nullptr);
  }
  ~LocaleKeeper() {
    const std::lock_guard lock(state().mutex);
    if (--state().users == 0 && state().locale != std::setlocale(LC_ALL, nullptr)) {
      static_cast<void>(std::setlocale(LC_ALL, state().locale.c_str()));
    }
  }
  LocaleKeeper(const LocaleKeeper&) = delete;
  LocaleKeeper& operator=(const LocaleKeeper&) = delete;

 private:
  struct State {
    std::mutex mutex;
    size_t users = 0;
    std::string locale;
  };
  static State& state() {
    static auto* const instance = new State;
    return *instance;
  }
};

/// Memory for a stack, whose lowest page faults.
class Stack {
 public:
  static constexpr size_t kBytes = size_t{256} << 20U;  // This is only address space until it is touched.

  Stack()
      : base_(::mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK,
                     -1, 0)) {
    if (base_ == MAP_FAILED) throw std::bad_alloc();
    ::mprotect(base_, 1, PROT_NONE);
  }
  Stack(const Stack&) = delete;
  Stack& operator=(const Stack&) = delete;
  ~Stack() { ::munmap(base_, kBytes); }

  void* base() const { return base_; }

 private:
  void* base_;
};

struct Task {
  const std::function<void()>& work;
  std::exception_ptr failure;
};

thread_local Task* starting_task = nullptr;  // makecontext cannot pass a pointer as an argument.

void run_task() {
  static const locale_t plain = ::newlocale(LC_ALL_MASK, "C", nullptr);
  Task& task = *std::exchange(starting_task, nullptr);
  const locale_t previous = ::uselocale(plain);
  try {
    task.work();
  } catch (...) {
    task.failure = std::current_exception();
  }
  ::uselocale(previous);
}

}  // namespace

// The work runs on another stack, not on another thread. NVRTC reads its files with getc, which takes a lock for every
// byte once a process has had a second thread.
void run_isolated(const std::function<void()>& work) {
  const LocaleKeeper keeper;
  const Stack stack;
  Task task{work, nullptr};
  ucontext_t caller{};
  ucontext_t callee{};
  ::getcontext(&callee);
  callee.uc_stack = {.ss_sp = stack.base(), .ss_flags = 0, .ss_size = Stack::kBytes};
  callee.uc_link = &caller;
  ::makecontext(&callee, run_task, 0);
  starting_task = &task;
  ::swapcontext(&caller, &callee);
  starting_task = nullptr;
  if (task.failure) std::rethrow_exception(task.failure);
}

}  // namespace whittle::toolkit

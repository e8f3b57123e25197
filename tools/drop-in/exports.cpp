// This library defines these functions in NVRTC's place.

#include <dlfcn.h>

#include <array>
#include <atomic>
#include <unordered_map>

#include "lookup.hpp"
#include "program.hpp"

namespace whittle::drop_in {
namespace {

class Programs {
 public:
  static Programs& all() {
    // It is never destroyed, because the program's static destructors may call NVRTC.
    static auto* const programs = new Programs;
    return *programs;
  }

  void add(Handle handle, std::unique_ptr<Program> program) {
    const std::lock_guard lock(mutex_);
    programs_[handle] = std::move(program);
  }
  /// As with NVRTC, one thread at a time may use a program.
  Program* find(Handle handle) {
    const std::lock_guard lock(mutex_);
    const auto found = programs_.find(handle);
    return found == programs_.end() ? nullptr : found->second.get();
  }
  std::unique_ptr<Program> take(Handle handle) {
    const std::lock_guard lock(mutex_);
    auto node = programs_.extract(handle);
    return node.empty() ? nullptr : std::move(node.mapped());
  }

 private:
  std::mutex mutex_;
  std::unordered_map<Handle, std::unique_ptr<Program>> programs_;
};

template <class... Arguments>
Status call(RealLibrary* library, const char* name, Arguments... arguments) {
  return library == nullptr ? kInternalError : library->call(name, arguments...);
}

/// This prepares for a call that the real library must answer.
RealLibrary* hand_over(Handle handle, void* caller) {
  Program* const program = Programs::all().find(handle);
  return program != nullptr ? &program->hand_over() : RealLibrary::called_from(caller);
}

RealLibrary* library_of(Handle handle, void* caller) {
  const Program* const program = Programs::all().find(handle);
  return program != nullptr ? &program->library() : RealLibrary::called_from(caller);
}

Status create(RealLibrary* library, Handle* handle, const char* source, const char* name, int count,
              const char* const* texts, const char* const* names) {
  const Status status = call(library, "nvrtcCreateProgram", handle, source, name, count, texts, names);
  if (status != kSuccess) return status;
  const auto size = static_cast<size_t>(std::max(count, 0));
  Programs::all().add(*handle, std::make_unique<Program>(*library, *handle, source, name, std::span(texts, size),
                                                         std::span(names, size)));
  return status;
}

template <class Result>
Status get_output(const char* name, Part part, Handle handle, Result* result, void* caller) {
  Program* const program = Programs::all().find(handle);
  if (program == nullptr) return call(RealLibrary::called_from(caller), name, handle, result);
  const std::optional<std::string_view> output = program->output(part);
  if (!output) return program->library().call(name, handle, result);
  if (result == nullptr) return program->hand_over().call(name, handle, result);
  if constexpr (std::is_same_v<Result, char>) {
    output->copy(result, output->size());
  } else {
    *result = output->size();
  }
  return kSuccess;
}

// A program may open several releases at once, and a function pointer carries no data. So each release gets a function
// of its own.
std::array<std::atomic<RealLibrary*>, 4> opened{};

template <size_t Slot>
Status create_in(Handle* handle, const char* source, const char* name, int count, const char* const* texts,
                 const char* const* names) {
  return create(opened[Slot], handle, source, name, count, texts, names);
}

/// Returns null if too many libraries are open.
void* creator_for(RealLibrary& library) {
  constexpr std::array kCreators{&create_in<0>, &create_in<1>, &create_in<2>, &create_in<3>};
  for (size_t slot = 0; slot < opened.size(); ++slot) {
    RealLibrary* holder = nullptr;
    if (opened[slot].compare_exchange_strong(holder, &library) || holder == &library)
      return reinterpret_cast<void*>(kCreators[slot]);
  }
  return nullptr;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,bugprone-macro-parentheses): the names are NVIDIA's
#define WHITTLE_CALLER __builtin_return_address(0)
#define WHITTLE_LIST(...) __VA_ARGS__
#define WHITTLE_FOR_LIBRARY(name, parameters, arguments) \
  Status name parameters { return call(RealLibrary::called_from(WHITTLE_CALLER), #name, WHITTLE_LIST arguments); }
#define WHITTLE_PASSED(name, parameters, arguments) \
  Status name parameters { return call(hand_over(program, WHITTLE_CALLER), #name, WHITTLE_LIST arguments); }
#define WHITTLE_UNCOMPILED(name, parameters, arguments) \
  Status name parameters { return call(library_of(program, WHITTLE_CALLER), #name, WHITTLE_LIST arguments); }
#define WHITTLE_OUTPUT(name, part)                                                                                   \
  Status name(Handle program, char* bytes) { return get_output(#name, Part::part, program, bytes, WHITTLE_CALLER); } \
  Status name##Size(Handle program, size_t* size) {                                                                  \
    return get_output(#name "Size", Part::part, program, size, WHITTLE_CALLER);                                      \
  }

extern "C" {

WHITTLE_LIBRARY_FUNCTIONS(WHITTLE_FOR_LIBRARY)
WHITTLE_PASSED_FUNCTIONS(WHITTLE_PASSED)
WHITTLE_PCH_FUNCTIONS(WHITTLE_UNCOMPILED)
WHITTLE_OUTPUT_FUNCTIONS(WHITTLE_OUTPUT)

const char* nvrtcGetErrorString(Status status) {
  const RealLibrary* const library = RealLibrary::called_from(WHITTLE_CALLER);
  return library == nullptr ? "no NVRTC was found"
                            : reinterpret_cast<const char* (*)(Status)>(library->find(__func__))(status);
}

Status nvrtcCreateProgram(Handle* handle, const char* source, const char* name, int count, const char* const* texts,
                          const char* const* names) {
  return create(RealLibrary::called_from(WHITTLE_CALLER), handle, source, name, count, texts, names);
}

Status nvrtcDestroyProgram(Handle* handle) {
  const std::unique_ptr<Program> program = handle == nullptr ? nullptr : Programs::all().take(*handle);
  return call(program ? &program->library() : RealLibrary::called_from(WHITTLE_CALLER), __func__, handle);
}

Status nvrtcAddNameExpression(Handle handle, const char* expression) {
  Program* const program = Programs::all().find(handle);
  return program != nullptr ? program->add_name(expression)
                            : call(RealLibrary::called_from(WHITTLE_CALLER), __func__, handle, expression);
}

Status nvrtcCompileProgram(Handle handle, int count, const char* const* options) {
  Program* const program = Programs::all().find(handle);
  return program != nullptr ? program->compile(count, options)
                            : call(RealLibrary::called_from(WHITTLE_CALLER), __func__, handle, count, options);
}

Status nvrtcGetLoweredName(Handle handle, const char* expression, const char** name) {
  Program* const program = Programs::all().find(handle);
  const char* const known =
      program != nullptr && expression != nullptr && name != nullptr ? program->lowered_name(expression) : nullptr;
  if (known != nullptr) {
    *name = known;
    return kSuccess;
  }
  // Before a compile, the real library can answer without the program being handed over.
  const bool is_early = program != nullptr && !program->output(Part::log);
  return call(is_early ? &program->library() : hand_over(handle, WHITTLE_CALLER), __func__, handle, expression, name);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming,bugprone-macro-parentheses)

void* look_up(void* handle, const char* name, void* caller) {
  void* const found = handle == RTLD_DEFAULT || handle == RTLD_NEXT ? nullptr : find_symbol(handle, name);
  // A preloaded library is part of every global search. But a program may search there to learn whether NVRTC is
  // loaded.
  const bool is_global =
      handle == RTLD_DEFAULT || handle == RTLD_NEXT || (found != nullptr && is_ours(found) && handle != own_handle());
  void* const real = is_global ? find_real(name, caller) : found;
  if (real == nullptr || is_ours(real)) return real;
  ::dlerror();
#define WHITTLE_IS_NAMED(function, parameters, arguments) std::string_view(name) == #function ||
  if (WHITTLE_LIBRARY_FUNCTIONS(WHITTLE_IS_NAMED) std::string_view(name) == "nvrtcGetErrorString") return real;
  void* const creator = creator_for(RealLibrary::holding(real));
  if (creator == nullptr) return real;
  void* const ours = std::string_view(name) == "nvrtcCreateProgram" ? creator : find_symbol(own_handle(), name);
  ::dlerror();
  return ours != nullptr ? ours : real;
}

}  // namespace whittle::drop_in

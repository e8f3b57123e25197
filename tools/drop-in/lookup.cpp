// A program that opens NVRTC by name or by path gets its functions from dlsym, so that is what this library replaces.
// dlopen stays the C library's, and finds the very release that it would have.
//
// This file is always optimised and never instrumented. dlsym must end in a tail call, since RTLD_NEXT and RTLD_DEFAULT
// depend on who calls, and a sanitizer's runtime calls it before it is ready.

#include "lookup.hpp"

#include <dlfcn.h>

#include <atomic>

namespace whittle::drop_in {
namespace {

using Lookup = void* (*)(void*, const char*);

Lookup next_lookup() {
  static std::atomic<Lookup> next = nullptr;
  if (next == nullptr) next = reinterpret_cast<Lookup>(::dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34"));
  return next;
}

}  // namespace

void* find_symbol(void* handle, const char* name) { return next_lookup()(handle, name); }

extern "C" void* own_dlsym(void* handle, const char* name) asm("__wrap_dlsym");
extern "C" void* public_dlsym(void* handle, const char* name) asm("dlsym");

void* own_dlsym(void* handle, const char* name) { return find_symbol(handle, name); }

void* public_dlsym(void* handle, const char* name) {
  const bool is_nvrtc = name[0] == 'n' && name[1] == 'v' && name[2] == 'r' && name[3] == 't' && name[4] == 'c';
  if (is_nvrtc) return look_up(handle, name, __builtin_return_address(0));
  return next_lookup()(handle, name);
}

}  // namespace whittle::drop_in

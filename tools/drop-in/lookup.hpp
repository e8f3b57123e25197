#pragma once

namespace whittle::drop_in {

/// This is the C library's dlsym. The linker binds this library's own calls of dlsym to it too.
void* find_symbol(void* handle, const char* name);

/// Returns what dlsym is to give the code at `caller` for one of NVRTC's names.
void* look_up(void* handle, const char* name, void* caller);

}  // namespace whittle::drop_in

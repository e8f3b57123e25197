#pragma once

namespace whittle::drop_in {

/// The C library's dlsym. The linker binds this library's own calls to it too.
void* find_symbol(void* handle, const char* name);

/// What dlsym gives the code at `caller` for one of NVRTC's names.
void* look_up(void* handle, const char* name, void* caller);

}  // namespace whittle::drop_in

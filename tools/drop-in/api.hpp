#pragma once

// This is NVRTC's C API, of every release from 12.0 on. The declarations of nvrtc.h would not do, since it has only one
// release's functions. Each entry is X(name, parameters, arguments), and returns an nvrtcResult.

#include <cstddef>

namespace whittle::drop_in {

using Status = int;
using Handle = void*;
inline constexpr Status kSuccess = 0;
inline constexpr Status kInternalError = 11;

}  // namespace whittle::drop_in

// clang-format off
/// These concern no program, so the real ones serve as they are.
#define WHITTLE_LIBRARY_FUNCTIONS(X) \
  X(nvrtcVersion, (int* major, int* minor), (major, minor)) \
  X(nvrtcGetNumSupportedArchs, (int* count), (count)) \
  X(nvrtcGetSupportedArchs, (int* architectures), (architectures)) \
  X(nvrtcGetPCHHeapSize, (size_t* size), (size)) \
  X(nvrtcSetPCHHeapSize, (size_t size), (size)) \
  X(nvrtcInstallBundledHeaders, (const char* path, unsigned flags, const char** log), (path, flags, log)) \
  X(nvrtcGetBundledHeadersInfo, (void* info, const char** log), (info, log)) \
  X(nvrtcRemoveBundledHeaders, (const char* path, const char** log), (path, log))

/// Only the real library can answer these, once it has compiled the program itself.
#define WHITTLE_PASSED_FUNCTIONS(X) \
  X(nvrtcGetOptiXIRSize, (Handle program, size_t* size), (program, size)) \
  X(nvrtcGetOptiXIR, (Handle program, char* bytes), (program, bytes)) \
  X(nvrtcGetTileIRSize, (Handle program, size_t* size), (program, size)) \
  X(nvrtcGetTileIR, (Handle program, char* bytes), (program, bytes)) \
  X(nvrtcSetFlowCallback, (Handle program, int (*callback)(void*, void*), void* payload), (program, callback, payload))

/// Whittle precompiles no header. The real library says so of a program that it has not compiled, too.
#define WHITTLE_PCH_FUNCTIONS(X) \
  X(nvrtcGetPCHCreateStatus, (Handle program), (program)) \
  X(nvrtcGetPCHHeapSizeRequired, (Handle program, size_t* size), (program, size))

/// Each is X(name, part): a function of that name, and one that ends in Size.
#define WHITTLE_OUTPUT_FUNCTIONS(X) \
  X(nvrtcGetPTX, ptx) X(nvrtcGetCUBIN, cubin) X(nvrtcGetLTOIR, ltoir) X(nvrtcGetNVVM, ltoir) X(nvrtcGetProgramLog, log)
// clang-format on

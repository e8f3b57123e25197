// A small stand-in for the header that NVRTC prepends to every program. Part of Whittle, under Apache-2.0.
// With plain NVRTC, pass -D__CUDA_RUNTIME_H__ and --pre-include=intrinsics.h.
//
// The functions are only declared: NVRTC's device library defines them. An overload set stands here whole or not at
// all, since a missing overload would turn into a silent conversion. The compiler knows the vector types
// and their constructors, the mathematical functions and the atomics without any header.
#ifndef WHITTLE_INTRINSICS_H
#define WHITTLE_INTRINSICS_H

#ifndef __CUDACC_RTC_BUILTIN_VECTOR_TYPES__
#error "intrinsics.h needs NVRTC 12.4 or later: older ones take too much from their built-in header"
#endif

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((managed))
#define __grid_constant__ __attribute__((grid_constant))
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __volatile__ volatile
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __cluster_dims__(...) __attribute__((cluster_dims(__VA_ARGS__)))
#define __maxnreg__(count) __attribute__((maxnreg(count)))
#define WHITTLE_BUILTIN __attribute__((device_builtin))
#define WHITTLE_ANYWHERE __host__ __device__

// The compiler's own declarations of fma name this.
enum WHITTLE_BUILTIN cudaRoundMode { cudaRoundNearest, cudaRoundZero, cudaRoundPosInf, cudaRoundMinInf };

struct WHITTLE_BUILTIN dim3 {
  unsigned x, y, z;
  WHITTLE_ANYWHERE constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
      : x(width), y(height), z(depth) {}
  WHITTLE_ANYWHERE constexpr dim3(uint3 extent) : x(extent.x), y(extent.y), z(extent.z) {}
  WHITTLE_ANYWHERE constexpr operator uint3() const { return uint3{x, y, z}; }
};

extern "C" {
extern const __device__ WHITTLE_BUILTIN uint3 threadIdx, blockIdx;
extern const __device__ WHITTLE_BUILTIN dim3 blockDim, gridDim;
extern const __device__ WHITTLE_BUILTIN int warpSize;

WHITTLE_ANYWHERE WHITTLE_BUILTIN __attribute__((cudart_builtin)) int printf(const char* format, ...);
WHITTLE_ANYWHERE void __assertfail(const char* text, const char* file, unsigned line, const char* function, size_t unit);
}

#ifdef NDEBUG
#define assert(condition) (static_cast<void>(0))
#else
#define WHITTLE_TEXT_OF(condition) #condition
#define assert(condition)             \
  ((condition) ? static_cast<void>(0) \
               : __assertfail(WHITTLE_TEXT_OF(condition), __FILE__, __LINE__, __PRETTY_FUNCTION__, 1))
#endif

__device__ void __syncwarp(unsigned lanes = ~0u);
__device__ unsigned __activemask();
__device__ unsigned __ballot_sync(unsigned lanes, int vote);
__device__ int __all_sync(unsigned lanes, int vote);
__device__ int __any_sync(unsigned lanes, int vote);
__device__ int __uni_sync(unsigned lanes, int vote);

#define WHITTLE_SHUFFLES(T)                                                                  \
  __device__ T __shfl_sync(unsigned lanes, T value, int from, int group = 32);               \
  __device__ T __shfl_up_sync(unsigned lanes, T value, unsigned distance, int group = 32);   \
  __device__ T __shfl_down_sync(unsigned lanes, T value, unsigned distance, int group = 32); \
  __device__ T __shfl_xor_sync(unsigned lanes, T value, int flipped, int group = 32);
WHITTLE_SHUFFLES(int)
WHITTLE_SHUFFLES(unsigned)
WHITTLE_SHUFFLES(long)
WHITTLE_SHUFFLES(unsigned long)
WHITTLE_SHUFFLES(long long)
WHITTLE_SHUFFLES(unsigned long long)
WHITTLE_SHUFFLES(float)
WHITTLE_SHUFFLES(double)

#undef WHITTLE_SHUFFLES
#undef WHITTLE_ANYWHERE
#undef WHITTLE_BUILTIN
#endif

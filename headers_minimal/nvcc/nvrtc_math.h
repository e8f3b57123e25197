// NVRTC declares five mathematical functions with other types than the standard does, and nothing can undeclare them.
// Whittle therefore renames them in all text but this file's, and math.h declares them anew in terms of these.
#pragma once

namespace __whittle {
template <class T> inline __host__ __device__ T power(T x, T y) { return pow(x, y); }
template <class T> inline __host__ __device__ bool has_sign(T x) { return signbit(x); }
}  // namespace __whittle

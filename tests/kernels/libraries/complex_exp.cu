#include <cuda/std/complex>
extern "C" __global__ void k(cuda::std::complex<float>* x) { x[threadIdx.x] = exp(x[0] * x[1]) + abs(x[2]); }

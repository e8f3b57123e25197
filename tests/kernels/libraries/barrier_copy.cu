#include <cuda/barrier>
extern "C" __global__ void k(float* x) {
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> b;
  __shared__ float s[64];
  if (threadIdx.x == 0) init(&b, blockDim.x);
  __syncthreads();
  cuda::memcpy_async(s, x, sizeof s, b);
  b.arrive_and_wait();
  x[threadIdx.x] = s[63 - threadIdx.x];
}

// The greatest of n integers. `result` must start at the least int.
extern "C" __global__ void maximum(const int* values, int* result, int n) {
  int best = *result;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) best = max(best, values[i]);
  for (int distance = warpSize / 2; distance > 0; distance /= 2)
    best = max(best, __shfl_down_sync(~0u, best, distance));
  if (threadIdx.x % warpSize == 0) atomicMax(result, best);
}

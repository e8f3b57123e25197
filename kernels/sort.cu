// A bitonic sort of each block's keys. The block's size is a power of two, with a float of shared memory a thread.
extern "C" __global__ void sort(float* keys) {
  extern __shared__ float tile[];
  const unsigned i = threadIdx.x;
  tile[i] = keys[blockIdx.x * blockDim.x + i];
  for (unsigned run = 2; run <= blockDim.x; run *= 2) {
    for (unsigned gap = run / 2; gap > 0; gap /= 2) {
      __syncthreads();
      const unsigned partner = i ^ gap;
      const bool ascending = (i & run) == 0;
      if (partner > i && (tile[i] > tile[partner]) == ascending) {
        const float held = tile[i];
        tile[i] = tile[partner];
        tile[partner] = held;
      }
    }
  }
  __syncthreads();
  keys[blockIdx.x * blockDim.x + i] = tile[i];
}

// Adds up integers. Each block takes THREADS * ITEMS * TILES of them.

#include <cub/block/block_load.cuh>
#include <cub/block/block_reduce.cuh>

extern "C" __global__ void cub_sum(const int* values, int* total) {
  using Load = cub::BlockLoad<int, THREADS, ITEMS, cub::LOAD>;
  using Reduce = cub::BlockReduce<int, THREADS>;
  __shared__ typename Load::TempStorage load;
  __shared__ typename Reduce::TempStorage reduce;
  int sum = 0;
  for (int tile = 0; tile < TILES; ++tile) {
    int items[ITEMS];
    Load(load).Load(values + (blockIdx.x * TILES + tile) * THREADS * ITEMS, items);
    for (const int item : items) sum += item;
    __syncthreads();
  }
  sum = Reduce(reduce).Sum(sum);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}

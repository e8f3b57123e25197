#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_reduce.cuh>
extern "C" __global__ void k(int* x) {
  using S = cub::BlockScan<int, 128>;
  __shared__ S::TempStorage t;
  __shared__ cub::WarpReduce<int>::TempStorage w;
  int v = x[threadIdx.x];
  S(t).ExclusiveSum(v, v);
  x[threadIdx.x] = v + cub::WarpReduce<int>(w).Sum(v);
}

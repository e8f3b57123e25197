// Each block loads a tile by TMA. It then writes out the tile of the other block in its cluster, from that block's
// shared memory.

#include <cooperative_groups.h>
#include <cuda.h>

#include <cuda/ptx>

constexpr int kTile = 32;

extern "C" __global__ void swap_tiles(const __grid_constant__ CUtensorMap in, float* out, int columns) {
  __shared__ alignas(128) float tile[kTile][kTile];
  __shared__ cuda::std::uint64_t arrival;
  const int corner[2] = {int(blockIdx.x) * kTile, int(blockIdx.y) * kTile};
  namespace ptx = cuda::ptx;
  if (threadIdx.x == 0 && threadIdx.y == 0) {
    ptx::mbarrier_init(&arrival, 1);
    ptx::fence_proxy_async();
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &arrival, sizeof(tile));
    ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, tile, &in, corner, &arrival);
  }
  __syncthreads();
  while (!ptx::mbarrier_try_wait_parity(&arrival, 0)) {
  }

  const auto cluster = cooperative_groups::this_cluster();
  cluster.sync();
  const float* other = cluster.map_shared_rank(&tile[threadIdx.y][threadIdx.x], cluster.block_rank() ^ 1);
  out[(corner[1] + threadIdx.y) * columns + corner[0] + threadIdx.x] = *other;
  cluster.sync();  // A block's shared memory must outlive its partner's reads.
}

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;
extern "C" __global__ void k(float* x) {
  auto t = cg::tiled_partition<32>(cg::this_thread_block());
  x[0] = cg::reduce(t, x[threadIdx.x], cg::plus<float>());
}

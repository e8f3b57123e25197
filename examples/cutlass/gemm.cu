// Computes C = A * B on tensor cores. A and C are row-major, B is column-major, and k and n are multiples of 8.
#include <cutlass/gemm/device/gemm.h>

using Half = cutlass::half_t;
using Gemm =
    cutlass::gemm::device::Gemm<Half, cutlass::layout::RowMajor, Half, cutlass::layout::ColumnMajor, float,
                                cutlass::layout::RowMajor, float, cutlass::arch::OpClassTensorOp, cutlass::arch::Sm80,
                                cutlass::gemm::GemmShape<64, 64, 32>, cutlass::gemm::GemmShape<32, 32, 32>>::GemmKernel;

extern "C" __global__ void gemm(Half* a, Half* b, float* c, int m, int n, int k) {
  __shared__ Gemm::SharedStorage storage;
  const Gemm::Params params({m, n, k}, {int(gridDim.x), int(gridDim.y), 1}, {a, k}, {b, k}, {c, n}, {c, n}, {1, 0});
  Gemm()(params, storage);
}

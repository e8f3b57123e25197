// C = A B for square matrices, whose size n must be a multiple of the tiles. Each block has BLOCK_X by BLOCK_Y threads,
// and each thread computes WORK by WORK elements.

extern "C" __global__ void matmul(const float* a, const float* b, float* c, int n) {
  constexpr int kRows = BLOCK_Y * WORK, kColumns = BLOCK_X * WORK, kThreads = BLOCK_X * BLOCK_Y;
  __shared__ float a_tile[kRows][DEPTH], b_tile[DEPTH][kColumns];
  const int thread = threadIdx.y * BLOCK_X + threadIdx.x;
  const int row = blockIdx.y * kRows, column = blockIdx.x * kColumns;
  float sums[WORK][WORK] = {};
  for (int start = 0; start < n; start += DEPTH) {
    for (int i = thread; i < kRows * DEPTH; i += kThreads)
      a_tile[i / DEPTH][i % DEPTH] = a[(row + i / DEPTH) * n + start + i % DEPTH];
    for (int i = thread; i < DEPTH * kColumns; i += kThreads)
      b_tile[i / kColumns][i % kColumns] = b[(start + i / kColumns) * n + column + i % kColumns];
    __syncthreads();
    for (int k = 0; k < DEPTH; ++k) {
      for (int y = 0; y < WORK; ++y) {
        for (int x = 0; x < WORK; ++x)
          sums[y][x] += a_tile[threadIdx.y + y * BLOCK_Y][k] * b_tile[k][threadIdx.x + x * BLOCK_X];
      }
    }
    __syncthreads();
  }
  for (int y = 0; y < WORK; ++y) {
    for (int x = 0; x < WORK; ++x)
      c[(row + threadIdx.y + y * BLOCK_Y) * n + column + threadIdx.x + x * BLOCK_X] = sums[y][x];
  }
}

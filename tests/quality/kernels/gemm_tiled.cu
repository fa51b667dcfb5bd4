// A matrix product with one result for each thread, from tiles in shared memory.
//! launch 2x2 16x16
//! in f32[4096] -1 1
//! in f32[4096] -1 1
//! out f32[1024]
//! i32 32
//! i32 128
#include "dialect.h"

KERNEL gemm_tiled(const float *a, const float *b, float *c, int n, int k) {
  __shared__ float left[16][16], right[16][16];
  int tx = threadIdx.x, ty = threadIdx.y;
  int row = blockIdx.y * 16 + ty, column = blockIdx.x * 16 + tx;
  float sum = 0;
  for (int start = 0; start < k; start += 16) {
    left[ty][tx] = a[row * k + start + tx];
    right[ty][tx] = b[(start + ty) * n + column];
    __syncthreads();
    for (int i = 0; i < 16; i++)
      sum += left[ty][i] * right[i][tx];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

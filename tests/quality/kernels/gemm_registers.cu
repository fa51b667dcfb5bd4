// A matrix product with 8 x 8 results in each thread's registers, and loads of 16 bytes.
//! launch 1x1 256
//! in f32[8192] -1 1
//! in f32[8192] -1 1
//! inout f32[16384] -1 1
//! i32 128
//! i32 64
//! f32 0.5
//! f32 2
#include "dialect.h"

KERNEL __launch_bounds__(256) gemm_registers(const float *__restrict__ a, const float *__restrict__ b,
                                             float *__restrict__ c, int n, int k, float alpha, float beta) {
  __shared__ __align__(16) float left[8][128], right[8][128];
  int t = threadIdx.x, top = t / 16 * 8, side = t % 16 * 8;
  a += (blockIdx.y * 128 + t / 2) * k + t % 2 * 4;
  b += t / 32 * n + blockIdx.x * 128 + t % 32 * 4;
  float sums[8][8] = {};
  for (int start = 0; start < k; start += 8, a += 8, b += 8 * n) {
    float4 four = *(const float4 *)a;
    left[t % 2 * 4][t / 2] = four.x, left[t % 2 * 4 + 1][t / 2] = four.y;
    left[t % 2 * 4 + 2][t / 2] = four.z, left[t % 2 * 4 + 3][t / 2] = four.w;
    *(float4 *)&right[t / 32][t % 32 * 4] = *(const float4 *)b;
    __syncthreads();
#pragma unroll
    for (int step = 0; step < 8; step++)
#pragma unroll
      for (int i = 0; i < 64; i++)
        sums[i / 8][i % 8] += left[step][top + i / 8] * right[step][side + i % 8];
    __syncthreads();
  }
  c += (blockIdx.y * 128 + top) * n + blockIdx.x * 128 + side;
#pragma unroll
  for (int i = 0; i < 64; i++)
    c[i / 8 * n + i % 8] = alpha * sums[i / 8][i % 8] + beta * c[i / 8 * n + i % 8];
}

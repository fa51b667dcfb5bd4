// C = A * transpose(B). A block of four warps makes 64 x 64 of C, from slices in shared memory.
#pragma once
#include "tiles.h"

template <class T> INLINE void tensor_gemm(const T *a, const T *b, Sum<T> *c, int n, int k) {
  constexpr int CHUNK = 16 / sizeof(T), STEP = 2 * CHUNK, SLICE = 4 * STEP, PITCH = SLICE + CHUNK;
  __shared__ __align__(32) T left[64 * PITCH], right[64 * PITCH];
  int warp = threadIdx.x / 32, top = warp / 2 * 32, side = warp % 2 * 32;
  a += blockIdx.y * 64 * k, b += blockIdx.x * 64 * k;

  Sums<T> sums[2][2];
  for (int start = 0; start < k; start += SLICE) {
#pragma unroll
    for (int pass = 0; pass < 4; pass++) {
      int row = threadIdx.x / 8 + pass * 16, column = threadIdx.x % 8 * CHUNK;
      *(uint4 *)&left[row * PITCH + column] = *(const uint4 *)&a[row * k + start + column];
      *(uint4 *)&right[row * PITCH + column] = *(const uint4 *)&b[row * k + start + column];
    }
    __syncthreads();
#pragma unroll
    for (int step = 0; step < SLICE; step += STEP) {
      auto upper = load_rows(&left[top * PITCH + step], PITCH);
      auto lower = load_rows(&left[(top + 16) * PITCH + step], PITCH);
#pragma unroll
      for (int j = 0; j < 2; j++) {
        auto columns = load_columns(&right[(side + j * 16) * PITCH + step], PITCH);
        multiply(sums[0][j], upper, columns);
        multiply(sums[1][j], lower, columns);
      }
    }
    __syncthreads();
  }
  c += (blockIdx.y * 64 + top) * n + blockIdx.x * 64 + side;
#pragma unroll
  for (int i = 0; i < 4; i++)
    store(c + i / 2 * 16 * n + i % 2 * 16, n, sums[i / 2][i % 2]);
}

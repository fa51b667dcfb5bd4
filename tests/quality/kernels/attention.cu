// Attention with a running softmax. A thread keeps one query and its output in registers.
//! launch 2 64
//! in f32[4096] -1 1
//! in f32[2048] -1 1
//! in f32[2048] -1 1
//! out f32[4096]
//! i32 64
//! f32 0.177
#include "dialect.h"

constexpr int HEAD = 32, TILE = 16;

KERNEL __launch_bounds__(64) attention(const float *__restrict__ queries, const float *__restrict__ keys,
                                       const float *__restrict__ values, float *__restrict__ out, int length, float scale) {
  __shared__ __align__(16) float key[TILE * HEAD], value[TILE * HEAD];
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float query[HEAD], sums[HEAD] = {}, peak = -1e30f, total = 0;
#pragma unroll
  for (int d = 0; d < HEAD; d++)
    query[d] = queries[row * HEAD + d] * scale;
  for (int start = 0; start < length; start += TILE) {
    for (int i = threadIdx.x; i < TILE * HEAD; i += blockDim.x)
      key[i] = keys[start * HEAD + i], value[i] = values[start * HEAD + i];
    __syncthreads();
    for (int j = 0; j < TILE; j++) {
      float score = 0;
#pragma unroll
      for (int d = 0; d < HEAD; d++)
        score += query[d] * key[j * HEAD + d];
      float higher = fmaxf(peak, score), decay = expf(peak - higher), weight = expf(score - higher);
      peak = higher, total = total * decay + weight;
#pragma unroll
      for (int d = 0; d < HEAD; d++)
        sums[d] = sums[d] * decay + weight * value[j * HEAD + d];
    }
    __syncthreads();
  }
  float share = 1 / total;
#pragma unroll
  for (int d = 0; d < HEAD; d++)
    out[row * HEAD + d] = sums[d] * share;
}

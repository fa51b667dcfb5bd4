// Rows of 4-bit weights times a vector of bytes. Each group of 32 has a scale, and each row a warp.
//! launch 4 32x4
//! in u32[8192] 0 4294967296
//! in f16[2048] -1 1
//! in u32[1024] 0 4294967296
//! in f16[128] -1 1
//! out f32[16]
//! i32 128
#include "dialect.h"

KERNEL quantised_dot(const int *__restrict__ weights, const half *__restrict__ weight_scales,
                     const int *__restrict__ inputs, const half *__restrict__ input_scales,
                     float *__restrict__ out, int groups) {
  int row = blockIdx.x * blockDim.y + threadIdx.y;
  float total = 0;
  for (int group = threadIdx.x; group < groups; group += 32) {
    int products = 0, sum = 0;
#pragma unroll
    for (int i = 0; i < 4; i++) {
      int nibbles = weights[(row * groups + group) * 4 + i];
      int low = inputs[group * 8 + i], high = inputs[group * 8 + 4 + i];
      products = dot4(nibbles >> 4 & 0x0f0f0f0f, high, dot4(nibbles & 0x0f0f0f0f, low, products));
      sum = dot4(0x01010101, high, dot4(0x01010101, low, sum));
    }
    float scale = __half2float(weight_scales[row * groups + group]) * __half2float(input_scales[group]);
    total += scale * (products - 8 * sum);
  }
  total = warp_sum(total);
  if (threadIdx.x == 0)
    out[row] = total;
}

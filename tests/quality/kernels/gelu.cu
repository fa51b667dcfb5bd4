// A bias and the GELU activation, four elements at a time.
//! launch 4 256
//! in f32[4096] -4 4
//! in f32[256] -1 1
//! out f32[4096]
//! i32 1024
//! i32 64
#include "dialect.h"

INLINE float activate(float x) { return 0.5f * x * (1 + tanhf(0.79788456f * (x + 0.044715f * x * x * x))); }

KERNEL gelu(const float4 *in, const float4 *bias, float4 *out, int count, int width) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count)
    return;
  float4 x = in[i], b = bias[i % width];
  out[i] = {activate(x.x + b.x), activate(x.y + b.y), activate(x.z + b.z), activate(x.w + b.w)};
}

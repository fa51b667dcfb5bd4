// The gravity on each body from all others, a tile of them at a time.
//! launch 2 128
//! in f32[1024] 0.1 1
//! out f32[1024]
//! i32 256
#include "dialect.h"

KERNEL nbody(const float4 *bodies, float4 *accelerations, int count) {
  __shared__ float4 tile[128];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 own = bodies[i], sum = {0, 0, 0, 0};
  for (int start = 0; start < count; start += 128) {
    tile[threadIdx.x] = bodies[start + threadIdx.x];
    __syncthreads();
#pragma unroll 8
    for (int j = 0; j < 128; j++) {
      float4 other = tile[j];
      float x = other.x - own.x, y = other.y - own.y, z = other.z - own.z;
      float inverse = rsqrtf(x * x + y * y + z * z + 1e-3f), pull = other.w * inverse * inverse * inverse;
      sum.x += x * pull, sum.y += y * pull, sum.z += z * pull;
    }
    __syncthreads();
  }
  accelerations[i] = sum;
}

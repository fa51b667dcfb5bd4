// A sum by shuffles, then shared memory, then one atomic addition for each block.
//! launch 4 256
//! in f32[16000] 0 1
//! out f32[1]
//! u64 16000
#include "dialect.h"

INLINE float sum_into_first_lane(float x) {
  for (int distance = 16; distance > 0; distance /= 2)
    x += shuffle_down(x, distance);
  return x;
}

KERNEL reduction(const float *in, float *total, unsigned long long count) {
  __shared__ float partial[32];
  float sum = 0;
  for (unsigned long long i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    sum += in[i];
  sum = sum_into_first_lane(sum);
  if (threadIdx.x % 32 == 0)
    partial[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x < 32) {
    sum = sum_into_first_lane(threadIdx.x < blockDim.x / 32 ? partial[threadIdx.x] : 0);
    if (threadIdx.x == 0)
      atomicAdd(total, sum);
  }
}

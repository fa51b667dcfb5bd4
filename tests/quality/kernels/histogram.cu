// A histogram of bytes, gathered in shared memory and merged with atomics.
//! launch 4 256
//! in u32[8192] 0 4294967296
//! out u32[256]
//! i32 8192
#include "dialect.h"

KERNEL histogram(const unsigned *words, unsigned *bins, int count) {
  __shared__ unsigned own[256];
  for (int i = threadIdx.x; i < 256; i += blockDim.x)
    own[i] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    unsigned word = words[i];
    for (int shift = 0; shift < 32; shift += 8)
      atomicAdd(&own[word >> shift & 255], 1u);
  }
  __syncthreads();
  for (int i = threadIdx.x; i < 256; i += blockDim.x)
    atomicAdd(&bins[i], own[i]);
}

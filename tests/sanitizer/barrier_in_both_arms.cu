// Warps that wait at two different barriers.
#include "planted.h"

__global__ void split(int* values) {
  if (threadIdx.x < 32) {
    values[threadIdx.x] = 1;
    if (BUG) __syncthreads();  // finds: barrier
    values[threadIdx.x] += values[64];
  } else {
    atomicAdd(&values[65], 2);
    if (BUG) __syncthreads();  // finds: barrier
    atomicMax(&values[66], threadIdx.x);
  }
  if (!BUG) __syncthreads();
}

int main() {
  Array<int> values(128);
  split<<<1, 64>>>(values);
  return finish();
}

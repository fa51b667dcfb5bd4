// A `__syncwarp` whose mask names lanes that wait at the block's barrier.
#include "planted.h"

__global__ void half(int* values) {
  if (threadIdx.x < 16) {
    values[threadIdx.x] = 1;
    __syncwarp(BUG ? 0xffffffff : 0xffff);  // finds: barrier
    values[32 + threadIdx.x] = values[15 - threadIdx.x];
  }
  __syncthreads();  // finds: barrier
}

int main() {
  Array<int> values(64);
  half<<<1, 32>>>(values);
  return finish();
}

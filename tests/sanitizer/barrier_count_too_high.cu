// A named barrier that counts on a warp which has returned.
#include "planted.h"

__global__ void cooperate(int* values, int threads) {
  if (threadIdx.x >= 64) return;
  values[threadIdx.x] = 1;
  asm volatile("bar.sync 1, %0;" ::"r"(threads) : "memory");  // finds: barrier
  values[64 + threadIdx.x] = values[63 - threadIdx.x];
}

int main() {
  Array<int> values(128);
  cooperate<<<1, 128>>>(values, BUG ? 96 : 64);
  return finish();
}

// Halves of a warp that each meet, and then read from the other half.
#include "planted.h"

__global__ void swap_lanes(char* values, int distance) {
  __shared__ char staged[32];
  staged[threadIdx.x] = values[threadIdx.x];  // finds: race
  __syncwarp(threadIdx.x < 16 ? 0xffff : 0xffff0000);
  values[threadIdx.x] = staged[threadIdx.x ^ distance];  // finds: race
}

int main() {
  Array<char> values(32);
  swap_lanes<<<1, 32>>>(values, BUG ? 16 : 1);
  return finish();
}

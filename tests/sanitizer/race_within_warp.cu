// An exchange that counts on the lanes of a warp running in step.
#include "planted.h"

__global__ void swap_pairs(int* values) {
  __shared__ int staged[32];
  staged[threadIdx.x] = values[threadIdx.x];  // finds: race
  if (!BUG) __syncwarp();
  values[threadIdx.x] = staged[threadIdx.x ^ 1];  // finds: race
}

int main() {
  Array<int> values(32);
  swap_pairs<<<1, 32>>>(values);
  return finish();
}

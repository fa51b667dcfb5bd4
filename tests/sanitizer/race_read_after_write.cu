// A reversal without a barrier.
#include "planted.h"

__global__ void reverse(int* values) {
  __shared__ int staged[128];
  staged[threadIdx.x] = values[threadIdx.x];  // finds: race
  if (!BUG) __syncthreads();
  values[threadIdx.x] = staged[127 - threadIdx.x];  // finds: race
}

int main() {
  Array<int> values(128);
  reverse<<<1, 128>>>(values);
  return finish();
}

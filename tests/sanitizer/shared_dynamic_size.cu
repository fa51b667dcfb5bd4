// Dynamic shared memory whose size was given in elements.
#include "planted.h"

__global__ void reverse(int* values) {
  extern __shared__ int staged[];
  staged[threadIdx.x] = values[threadIdx.x];  // finds: out-of-bounds
  __syncthreads();
  values[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
}

int main() {
  Array<int> values(128);
  reverse<<<1, 128, BUG ? 128 : 128 * sizeof(int)>>>(values);
  return finish();
}

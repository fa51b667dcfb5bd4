// A barrier inside the test of the bounds.
#include "planted.h"

__global__ void update(int* values, int count) {
  if (threadIdx.x < count) {
    values[threadIdx.x] += 1;
    if (BUG) __syncthreads();  // finds: barrier
  }
  if (!BUG) __syncthreads();
  values[64 + threadIdx.x] = values[0];  // finds: barrier
}

int main() {
  Array<int> values(128);
  update<<<1, 64>>>(values, 50);
  return finish();
}

// Warps that all store a result in one place. That is harmless only if they store the same.
#include "planted.h"

__global__ void find_any(int* out) {
  __shared__ int found;
  if (threadIdx.x % 32 == 0) found = BUG ? threadIdx.x : blockDim.x;  // finds: race
  __syncthreads();
  out[threadIdx.x] = found;
}

int main() {
  Array<int> out(128);
  find_any<<<1, 128>>>(out);
  return finish();
}

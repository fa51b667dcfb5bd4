// A message behind a flag, with no fence between the two.
#include "planted.h"

__global__ void pass_on(int* out) {
  __shared__ int message, flag;
  if (threadIdx.x == 0) flag = 0;
  __syncthreads();
  if (threadIdx.x == 0) {
    message = out[1];  // finds: race
    if (!BUG) __threadfence_block();
    atomicExch(&flag, 1);
  } else if (threadIdx.x == 32) {
    while (atomicAdd(&flag, 0) == 0) {
    }
    __threadfence_block();
    out[0] = message;  // finds: race
  }
}

int main() {
  Array<int> out(2);
  pass_on<<<1, 64>>>(out);
  return finish();
}

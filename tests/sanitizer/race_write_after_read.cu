// A loop over tiles that lacks the barrier before the next is loaded.
#include "planted.h"

__global__ void correlate(float* out, const float* in, int tiles) {
  __shared__ float tile[64];
  float sum = 0;
  for (int t = 0; t < tiles; t++) {
    tile[threadIdx.x] = in[t * 64 + threadIdx.x];  // finds: race
    __syncthreads();
    for (int i = 0; i < 64; i++) sum += tile[i];  // finds: race
    if (!BUG) __syncthreads();
  }
  out[threadIdx.x] = sum;
}

int main() {
  Array<float> in(256), out(64);
  correlate<<<1, 64>>>(out, in, 4);
  return finish();
}

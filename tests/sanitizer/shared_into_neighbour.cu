// A tile with no room for its halo, beside another that hides the overrun from the hardware.
#include "planted.h"

__global__ void shift(float* out, const float* in) {
  __shared__ float tile[BUG ? 64 : 65], scale[BUG ? 64 : 65];
  int i = threadIdx.x;
  if (i < 32) scale[i + 16] = in[i];
  tile[i + 1] = in[i];  // finds: out-of-bounds
  __syncthreads();
  if (i > 0) out[i] = tile[i] * scale[i % 32 + 16];
}

int main() {
  Array<float> in(64), out(64);
  shift<<<1, 64>>>(out, in);
  return finish();
}

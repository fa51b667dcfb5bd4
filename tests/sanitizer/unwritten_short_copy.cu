// A copy whose size was given in elements.
#include "planted.h"

__global__ void twice(float* out, const float* in) {
  out[threadIdx.x] = 2 * in[threadIdx.x];  // finds: unwritten
}

int main() {
  float host[64] = {};
  Array<float> in(64, false), out(64, false);
  CUDA(cudaMemcpy(in, host, BUG ? 64 : sizeof host, cudaMemcpyHostToDevice));
  twice<<<1, 64>>>(out, in);
  return finish();
}

// A stencil that reads left of the first element, in an inlined function.
#include "planted.h"

__device__ float left_of(const float* values, int i) {
  return values[i - 1];  // finds: out-of-bounds
}

__global__ void differences(float* out, const float* in) {
  int i = threadIdx.x;
  if (BUG || i > 0) out[i] = in[i] - left_of(in, i);
}

int main() {
  Array<float> in(64), out(64);
  differences<<<1, 64>>>(out, in);
  return finish();
}

// A bound that lets one thread too many in.
#include "planted.h"

__global__ void fill(float* out, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (BUG ? i <= count : i < count) out[i] = 1;  // finds: out-of-bounds
}

int main() {
  Array<float> out(1000);
  fill<<<4, 256>>>(out, 1000);
  return finish();
}

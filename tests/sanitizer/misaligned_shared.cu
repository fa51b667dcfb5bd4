// Doubles that follow an odd number of floats in dynamic shared memory.
#include "planted.h"

__global__ void widen(double* out, int floats) {
  extern __shared__ float storage[];
  double* sums = reinterpret_cast<double*>(storage + floats);
  sums[threadIdx.x] = out[threadIdx.x];  // finds: misaligned
}

int main() {
  Array<double> out(32);
  widen<<<1, 32, 1024>>>(out, BUG ? 33 : 34);
  return finish();
}

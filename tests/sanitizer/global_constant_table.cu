// An index past the end of a table in constant memory.
#include "planted.h"

__constant__ int weights[5] = {1, 4, 6, 4, 1};

__global__ void weigh(int* out, int taps) {
  out[threadIdx.x] = weights[threadIdx.x % taps];  // finds: out-of-bounds
}

int main() {
  Array<int> out(32);
  weigh<<<1, 32>>>(out, BUG ? 6 : 5);
  return finish();
}

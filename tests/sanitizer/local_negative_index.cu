// A remainder that is negative, as the index of a local table.
#include "planted.h"

__global__ void look_up(float* out, int shift) {
  float table[6];
  for (int i = 0; i < 6; i++) table[i] = out[threadIdx.x] + i;
  int slot = (int(threadIdx.x) - shift) % 6;
  out[threadIdx.x] = table[BUG ? slot : (slot + 6) % 6];  // finds: out-of-bounds
}

int main() {
  Array<float> out(32);
  look_up<<<1, 32>>>(out, 1);
  return finish();
}

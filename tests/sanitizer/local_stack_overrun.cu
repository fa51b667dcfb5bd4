// A stack of eight that gets nine values.
#include "planted.h"

__global__ void last_of(int* values, int count) {
  int stack[8] = {};
#pragma unroll 1
  for (int i = 0; i < count; i++) stack[i] = values[i];  // finds: out-of-bounds
  values[0] = stack[count / 2];
}

int main() {
  Array<int> values(16);
  last_of<<<1, 1>>>(values, BUG ? 9 : 8);
  return finish();
}

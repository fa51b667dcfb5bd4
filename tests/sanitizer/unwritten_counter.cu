// A sum that does not start at zero.
#include "planted.h"

__global__ void add_up(int* sum) {
  atomicAdd(sum, threadIdx.x);  // finds: unwritten
}

int main() {
  Array<int> sum(1, !BUG);
  add_up<<<1, 64>>>(sum);
  return finish();
}

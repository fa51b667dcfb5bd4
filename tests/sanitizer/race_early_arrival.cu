// A producer that arrives at a named barrier before it has written.
#include "planted.h"

__global__ void hand_over(int* values) {
  __shared__ int staged[32];
  int lane = threadIdx.x % 32;
  if (threadIdx.x < 32) {
    if (BUG) asm volatile("bar.arrive 1, 64;" ::: "memory");
    staged[lane] = values[lane];  // finds: race
    if (!BUG) asm volatile("bar.arrive 1, 64;" ::: "memory");
  } else if (threadIdx.x < 64) {
    asm volatile("bar.sync 1, 64;" ::: "memory");
    values[32 + lane] = staged[lane];  // finds: race
  }
}

int main() {
  Array<int> values(64);
  hand_over<<<1, 96>>>(values);
  return finish();
}

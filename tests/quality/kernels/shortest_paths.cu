// One round of relaxing a graph's edges, with an atomic minimum and a bitmap of what was reached.
//! launch 4 128
//! in i32[513] steps 1 16
//! in i32[8208] 0 512
//! in i32[8208] 1 100
//! in i32[512] 0 1000
//! inout i32[512] 500 1000
//! out u32[16]
//! i32 512
#include "dialect.h"

KERNEL shortest_paths(const int *starts, const int *targets, const int *lengths, const int *before, int *after,
                      unsigned *reached, int count) {
  int node = blockIdx.x * blockDim.x + threadIdx.x;
  if (node >= count)
    return;
  int own = before[node], end = starts[node + 1];
  for (int edge = starts[node]; edge < end; edge++) {
    int target = targets[edge], distance = own + lengths[edge];
    if (distance < before[target]) {
      atomicMin(&after[target], distance);
      atomicOr(&reached[target / 32], 1u << target % 32);
    }
  }
}

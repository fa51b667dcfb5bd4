#include "shared.h"

__device__ int table[4] = {10, 20, 30, 40};
__shared__ int tile[kTile];

__device__ void fill_tiles(int index) {
  extern __shared__ int under_another_name[];
  tile[index] = index;
  under_another_name[index] = 100 * index;
}

void launch_next_count(int* out) { next_count<int><<<1, 1>>>(out); }

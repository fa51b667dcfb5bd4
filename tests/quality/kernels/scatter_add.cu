// The gradient of an embedding: rows are added atomically to those that their indices name.
//! launch 32 64
//! in f32[8192] -1 1
//! in i32[32] 0 8
//! out f32[2048]
//! i32 256
//! f32 0.25
#include "dialect.h"

KERNEL scatter_add(const float *rows, const int *indices, float *table, int width, float scale) {
  const float *from = rows + blockIdx.x * width;
  float *to = table + indices[blockIdx.x] * width;
  for (int i = threadIdx.x; i < width; i += blockDim.x)
    atomicAdd(&to[i], scale * from[i]);
}

// A softmax with one warp for each row.
//! launch 4 128
//! in f32[8000] -8 8
//! out f32[8000]
//! i32 500
#include "dialect.h"

KERNEL softmax(const float *in, float *out, int columns) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  in += row * columns, out += row * columns;
  float peak = -1e30f, total = 0;
  for (int i = lane; i < columns; i += 32)
    peak = fmaxf(peak, in[i]);
  peak = warp_max(peak);
  for (int i = lane; i < columns; i += 32)
    total += out[i] = expf(in[i] - peak);
  float share = 1 / warp_sum(total);
  for (int i = lane; i < columns; i += 32)
    out[i] *= share;
}

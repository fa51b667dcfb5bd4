// A 5 x 5 blur of an image of bytes, with its weights in constant memory and its edges clamped.
//! launch 4x2 16x16
//! in u32[512] 0 4294967296
//! out f32[2048]
//! i32 64
//! i32 32
#include "dialect.h"

__constant__ float weights[25] = {1, 4, 7, 4, 1, 4, 16, 26, 16, 4, 7, 26, 41, 26, 7, 4, 16, 26, 16, 4, 1, 4, 7, 4, 1};

KERNEL convolution(const unsigned char *image, float *out, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height)
    return;
  float sum = 0;
  for (int dy = -2; dy <= 2; dy++)
    for (int dx = -2; dx <= 2; dx++) {
      int row = min(max(y + dy, 0), height - 1), column = min(max(x + dx, 0), width - 1);
      sum += weights[(dy + 2) * 5 + dx + 2] * image[row * width + column];
    }
  out[y * width + x] = sum * (1.0f / 273);
}

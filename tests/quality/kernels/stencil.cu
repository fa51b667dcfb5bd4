// A step of diffusion on seven points. Each thread walks up one column of the volume.
//! launch 2x2 32x8
//! in f32[24576] 0 1
//! out f32[24576]
//! i32 64
//! i32 16
//! i32 24
//! f32 0.1
#include "dialect.h"

KERNEL stencil(const float *__restrict__ in, float *__restrict__ out, int nx, int ny, int nz, float rate) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || x >= nx - 1 || y < 1 || y >= ny - 1)
    return;
  int plane = nx * ny, i = plane + y * nx + x;
  float below = in[i - plane], here = in[i];
  for (int z = 1; z < nz - 1; z++, i += plane) {
    float above = in[i + plane];
    out[i] = here + rate * (in[i - 1] + in[i + 1] + in[i - nx] + in[i + nx] + below + above - 6 * here);
    below = here, here = above;
  }
}

// The depth of a room with a lattice of spheres and boxes, by marching along each ray.
//! launch 2x2 16x8
//! out f32[512]
//! i32 32
//! i32 16
//! i32 48
//! tolerance 1e-3
#include "dialect.h"

struct Point { float x, y, z; };

INLINE float length(float x, float y, float z) { return sqrtf(x * x + y * y + z * z); }
INLINE float repeat(float x) { return x - 4 * floorf(x * 0.25f + 0.5f); }

INLINE float distance(Point p) {
  float x = repeat(p.x), z = repeat(p.z), sphere = length(x, p.y - 1, z) - 0.8f;
  float box = length(fmaxf(fabsf(x) - 0.6f, 0), fmaxf(fabsf(p.y + 0.5f) - 0.5f, 0), fmaxf(fabsf(z) - 0.6f, 0)) - 0.1f;
  float blend = fmaxf(0.5f - fabsf(sphere - box), 0);
  return fminf(fminf(sphere, box) - blend * blend * 0.5f, fminf(p.y + 1, 9 - p.z));
}

KERNEL ray_march(float *depths, int width, int height, int steps) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float u = (2.0f * x - width) / height, v = (height - 2.0f * y) / height, scale = rsqrtf(u * u + v * v + 4);
  float depth = 0;
  for (int step = 0; step < steps && depth < 20; step++) {
    float gap = distance({2 + u * scale * depth, 0.5f + v * scale * depth, -2 + 2 * scale * depth});
    if (gap < 1e-3f)
      break;
    depth += gap;
  }
  depths[y * width + x] = depth;
}

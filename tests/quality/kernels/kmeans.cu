// Finds each point's nearest centre, and counts the members. All lanes read the same centre.
//! launch 2 256
//! in f32[4096] -1 1
//! in f32[256] -1 1
//! out i32[512]
//! out i32[32]
//! i32 512
//! i32 32
#include "dialect.h"

constexpr int AXES = 8;

KERNEL kmeans(const float *points, const float *centres, int *labels, int *sizes, int count, int clusters) {
  __shared__ int members[64];
  if (threadIdx.x < clusters)
    members[threadIdx.x] = 0;
  __syncthreads();
  int i = blockIdx.x * blockDim.x + threadIdx.x, nearest = 0;
  float point[AXES], least = 1e30f;
  for (int axis = 0; axis < AXES; axis++)
    point[axis] = points[axis * count + i];
  for (int cluster = 0; cluster < clusters; cluster++) {
    float distance = 0;
    for (int axis = 0; axis < AXES; axis++) {
      float step = point[axis] - centres[cluster * AXES + axis];
      distance += step * step;
    }
    if (distance < least)
      least = distance, nearest = cluster;
  }
  labels[i] = nearest;
  atomicAdd(&members[nearest], 1);
  __syncthreads();
  if (threadIdx.x < clusters)
    atomicAdd(&sizes[threadIdx.x], members[threadIdx.x]);
}

#include "shared.h"

__constant__ int coefficients[3];
__device__ unsigned evaluations = 1000;
__device__ int* last_entry = &table[3];

static __device__ int own = 2;
static __device__ __noinline__ int own_function() { return own; }
static __global__ void own_kernel(int* out) { *out = own_function(); }

__device__ int polynomial(int x) {
  atomicAdd(&evaluations, 1);
  return coefficients[0] + x * (coefficients[1] + x * coefficients[2]);
}

void launch_other_own_kernel(int* out) { own_kernel<<<1, 1>>>(out); }

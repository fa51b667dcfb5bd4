// y += a * x, in a loop that strides over the grid.
//! launch 4 256
//! i32 8000
//! f32 1.5
//! in f32[8000] -1 1
//! inout f32[8000] -1 1
#include "dialect.h"

KERNEL saxpy(int n, float a, const float *x, float *y) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    y[i] += a * x[i];
}

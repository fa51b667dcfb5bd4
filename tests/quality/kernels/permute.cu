// A strided copy of a tensor with four axes, whose indices come from divisions.
//! launch 8 256
//! in f32[1890] -1 1
//! out f32[1890]
//! i32 1890
//! i32 5
//! i32 7
//! i32 9
//! i32 378
//! i32 1
//! i32 42
//! i32 6
#include "dialect.h"

KERNEL permute(const float *in, float *out, int count, int n0, int n1, int n2, int s0, int s3, int s2, int s1) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count)
    return;
  int i0 = i % n0, i1 = i / n0 % n1, i2 = i / n0 / n1 % n2, i3 = i / n0 / n1 / n2;
  out[i] = in[i0 * s0 + i1 * s1 + i2 * s2 + i3 * s3];
}

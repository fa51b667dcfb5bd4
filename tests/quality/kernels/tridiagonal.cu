// Solves a tridiagonal system of doubles in each block, by parallel cyclic reduction.
//! launch 2 128
//! in f64[256] -1 1
//! in f64[256] 3 4
//! in f64[256] -1 1
//! inout f64[256] -1 1
//! tolerance 1e-13
#include "dialect.h"

KERNEL tridiagonal(const double *lower, const double *diagonal, const double *upper, double *x) {
  __shared__ double a[128], b[128], c[128], d[128];
  int i = threadIdx.x, n = blockDim.x, at = blockIdx.x * n + i;
  a[i] = i > 0 ? lower[at] : 0, b[i] = diagonal[at], c[i] = i < n - 1 ? upper[at] : 0, d[i] = x[at];
  for (int reach = 1; reach < n; reach *= 2) {
    __syncthreads();
    int left = max(i - reach, 0), right = min(i + reach, n - 1);
    double p = a[i] / b[left], q = c[i] / b[right];
    double next_a = -a[left] * p, next_b = b[i] - c[left] * p - a[right] * q;
    double next_c = -c[right] * q, next_d = d[i] - d[left] * p - d[right] * q;
    __syncthreads();
    a[i] = next_a, b[i] = next_b, c[i] = next_c, d[i] = next_d;
  }
  x[at] = d[i] / b[i];
}

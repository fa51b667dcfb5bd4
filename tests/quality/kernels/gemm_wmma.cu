// A product of halves with `wmma`.
//! launch 2x1 128
//! matrix-units
//! in f16[32768] -1 1
//! in f16[65536] -1 1
//! out f32[8192]
//! i32 128
//! i32 512
#include "tensor_gemm.h"

KERNEL __launch_bounds__(128) gemm_wmma(const half *a, const half *b, float *c, int n, int k) {
  tensor_gemm(a, b, c, n, k);
}

// A product of bytes with `ldmatrix` and `mma`.
//! launch 2x1 128
//! matrix-units
//! in u32[16384] 0 4294967296
//! in u32[32768] 0 4294967296
//! out i32[8192]
//! i32 128
//! i32 1024
#define USE_MMA
#include "tensor_gemm.h"

KERNEL __launch_bounds__(128) gemm_mma_int8(const signed char *a, const signed char *b, int *c, int n, int k) {
  tensor_gemm(a, b, c, n, k);
}

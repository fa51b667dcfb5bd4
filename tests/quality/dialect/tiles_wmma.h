// tiles.h on `wmma`, for halves. clang's built-ins make the same instructions as NVIDIA's header.
#pragma once

#if defined(__NVCC__)
#include <mma.h>
using namespace nvcuda::wmma;

using Rows = fragment<matrix_a, 16, 16, 16, half, row_major>;
using Columns = fragment<matrix_b, 16, 16, 16, half, col_major>;

template <class T> struct Sums {
  fragment<accumulator, 16, 16, 16, float> x;
  __device__ Sums() { fill_fragment(x, 0); }
};

INLINE Rows load_rows(const half *start, int stride) {
  Rows a;
  load_matrix_sync(a, start, stride);
  return a;
}

INLINE Columns load_columns(const half *start, int stride) {
  Columns b;
  load_matrix_sync(b, start, stride);
  return b;
}

INLINE void multiply(Sums<half> &sums, const Rows &a, const Columns &b) { mma_sync(sums.x, a, b, sums.x); }
INLINE void store(float *start, int stride, const Sums<half> &sums) { store_matrix_sync(start, sums.x, stride, mem_row_major); }

#else
struct Factor { int x[8]; };
template <class T> struct Sums { float x[8] = {}; };
enum { ROW_MAJOR = 0, COLUMN_MAJOR = 1, ROWS_BY_COLUMNS = 1 };

INLINE Factor load_rows(const half *start, int stride) {
  Factor a;
  __hmma_m16n16k16_ld_a(a.x, (const int *)start, stride, ROW_MAJOR);
  return a;
}

INLINE Factor load_columns(const half *start, int stride) {
  Factor b;
  __hmma_m16n16k16_ld_b(b.x, (const int *)start, stride, COLUMN_MAJOR);
  return b;
}

INLINE void multiply(Sums<half> &sums, const Factor &a, const Factor &b) {
  __hmma_m16n16k16_mma_f32f32(sums.x, a.x, b.x, sums.x, ROWS_BY_COLUMNS, 0);
}

INLINE void store(float *start, int stride, Sums<half> &sums) { __hmma_m16n16k16_st_c_f32(start, sums.x, stride, ROW_MAJOR); }
#endif

// tiles.h on `ldmatrix` and `mma`, which read from shared memory only.
#pragma once

template <class T> struct Factor { unsigned x[4]; };
template <class T> struct Sums { Sum<T> x[8] = {}; };

template <class T> INLINE Factor<T> load_matrices(const T *row) {
#if defined(__NVCC__)
  unsigned address = __cvta_generic_to_shared(row);
#else
  unsigned address = (unsigned long)(const __attribute__((address_space(3))) T *)row;
#endif
  Factor<T> f;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(f.x[0]), "=r"(f.x[1]), "=r"(f.x[2]), "=r"(f.x[3]) : "r"(address) : "memory");
  return f;
}

template <class T> INLINE Factor<T> load_rows(const T *start, int stride) {
  int lane = threadIdx.x % 32;
  return load_matrices(start + lane % 16 * stride + lane / 16 * int(16 / sizeof(T)));
}

template <class T> INLINE Factor<T> load_columns(const T *start, int stride) {
  int lane = threadIdx.x % 32;
  return load_matrices(start + (lane / 16 * 8 + lane % 8) * stride + lane / 8 % 2 * int(16 / sizeof(T)));
}

#define DEFINE_MULTIPLY(T, form, constraint)                                                      \
  INLINE void multiply(Sums<T> &sums, Factor<T> a, Factor<T> b) {                                 \
    _Pragma("unroll") for (int side = 0; side < 2; side++) {                                      \
      Sum<T> *c = sums.x + 4 * side;                                                              \
      asm volatile("mma.sync.aligned." form " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
          : constraint(c[0]), constraint(c[1]), constraint(c[2]), constraint(c[3])                \
          : "r"(a.x[0]), "r"(a.x[1]), "r"(a.x[2]), "r"(a.x[3]), "r"(b.x[2 * side]), "r"(b.x[2 * side + 1])); \
    }                                                                                             \
  }

DEFINE_MULTIPLY(half, "m16n8k16.row.col.f32.f16.f16.f32", "+f")
DEFINE_MULTIPLY(signed char, "m16n8k32.row.col.s32.s8.s8.s32", "+r")

template <class T> INLINE void store(Sum<T> *start, int stride, const Sums<T> &sums) {
  int lane = threadIdx.x % 32;
#pragma unroll
  for (int i = 0; i < 8; i++)
    start[(lane / 4 + (i & 2) * 4) * stride + lane % 4 * 2 + (i & 1) + (i & 4) * 2] = sums.x[i];
}

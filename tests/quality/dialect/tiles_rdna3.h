// tiles.h on RDNA 3, where a lane holds a whole row of A and a whole column of B.
#pragma once

template <class T, int count> using Vector = T __attribute__((ext_vector_type(count)));
template <class T> struct Factor { Vector<int, 4> low, high; };
template <class T> struct Sums { Vector<Sum<T>, 8> x = {}; };

template <class T> INLINE Factor<T> load_rows(const T *start, int stride) {
  auto row = (const Vector<int, 4> *)(start + threadIdx.x % 16 * stride);
  return {row[0], row[1]};
}

template <class T> INLINE Factor<T> load_columns(const T *start, int stride) { return load_rows(start, stride); }

INLINE void multiply(Sums<half> &sums, Factor<half> a, Factor<half> b) {
  using Halves = Vector<half, 16>;
  sums.x = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(__builtin_bit_cast(Halves, a), __builtin_bit_cast(Halves, b), sums.x);
}

INLINE void multiply(Sums<signed char> &sums, Factor<signed char> a, Factor<signed char> b) {
  sums.x = __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(true, a.low, true, b.low, sums.x, false);
  sums.x = __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(true, a.high, true, b.high, sums.x, false);
}

template <class T> INLINE void store(Sum<T> *start, int stride, const Sums<T> &sums) {
  int lane = threadIdx.x % 32;
#pragma unroll
  for (int i = 0; i < 8; i++)
    start[(2 * i + lane / 16) * stride + lane % 16] = sums.x[i];
}

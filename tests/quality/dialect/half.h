// CUDA's functions on halves, on clang's own type.
#pragma once

using half = _Float16;
using half2 = half __attribute__((ext_vector_type(2)));

INLINE float __half2float(half x) { return x; }
INLINE half __float2half(float x) { return x; }
INLINE float __low2float(half2 x) { return x.x; }
INLINE float __high2float(half2 x) { return x.y; }
INLINE half2 __floats2half2_rn(float low, float high) { return {half(low), half(high)}; }
INLINE half2 __hadd2(half2 a, half2 b) { return a + b; }
INLINE half2 __hmul2(half2 a, half2 b) { return a * b; }
INLINE half2 __hfma2(half2 a, half2 b, half2 c) { return __builtin_elementwise_fma(a, b, c); }

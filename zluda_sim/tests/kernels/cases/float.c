// Floating-point arithmetic and conversions, as C has them.

#include "case.h"

#define FMA(a, b, c) __builtin_elementwise_fma(a, b, c)
#define ABS(a) __builtin_elementwise_abs(a)
// C leaves signalling NaNs and the order of the zeros open. Adding zero removes both.
#define PLAIN(a) ((typeof(a))((a) + (typeof(a))0))
#define SMALLER(a, b) __builtin_elementwise_minimumnum(a, b)
#define LARGER(a, b) __builtin_elementwise_maximumnum(a, b)
#define WITHIN(a, low, high) ((a) > (low) && (a) < (high) ? (a) : 0)

#define FLOAT(T)                                                               \
  CASE(add_##T, T, T, a + b)                                                   \
  CASE(sub_##T, T, T, (T)(ABS(a) - b) - (T)2.5)                                \
  CASE(mul_##T, T, T, (T)(-a * ABS(b)) * (T)0.15915494309189532)               \
  CASE(div_##T, T, T, a / b)                                                   \
  CASE(reciprocal_##T, T, T, (T)1 / a)                                         \
  CASE(sqrt_##T, T, T, __builtin_elementwise_sqrt(a))                          \
  CASE(floor_##T, T, T, __builtin_elementwise_floor(a))                        \
  CASE(ceil_##T, T, T, __builtin_elementwise_ceil(a))                          \
  CASE(trunc_##T, T, T, __builtin_elementwise_trunc(a))                        \
  CASE(rint_##T, T, T, __builtin_elementwise_rint(a))                          \
  CASE(round_##T, T, T, __builtin_elementwise_round(a))                        \
  CASE(copysign_##T, T, T, __builtin_elementwise_copysign(a, b))               \
  CASE(min3_##T, T, T, SMALLER(SMALLER(PLAIN(a), PLAIN(b)), PLAIN(c)))         \
  CASE(max3_##T, T, T, LARGER(LARGER(PLAIN(a), PLAIN(b)), PLAIN(c)))           \
  CASE(minmax_##T, T, T, LARGER(SMALLER(PLAIN(a), PLAIN(b)), PLAIN(c)))        \
  CASE(maxmin_##T, T, T, SMALLER(LARGER(PLAIN(a), PLAIN(b)), PLAIN(c)))        \
  CASE(clamp_##T, T, T, PLAIN(SMALLER(LARGER((T)(a * b), (T)0), (T)1)))        \
  CASE(med3_##T, T, T, SMALLER(LARGER((T)(a * b), (T)2), (T)4))                \
  CASE(select_##T, T, T, a < b ? -c : ABS(a))                                  \
  CASE(compare_##T, u32, T,                                                    \
       (a < b) | (a <= c) << 1 | (a == b) << 2 | (b != c) << 3 | !(b > c) << 4 | \
       !(c >= a) << 5 | __builtin_isunordered(a, c) << 6 | __builtin_islessgreater(a, b) << 7) \
  CASE(class_##T, u32, T,                                                      \
       __builtin_isfpclass(a, 0x0f0) | __builtin_isfpclass(a, 0x199) << 1 |    \
       __builtin_isfpclass(a, 0x2aa) << 2 | __builtin_isfpclass(a, 0x30c) << 3) \
  CASE(to_i16_##T, i16, T, WITHIN(a, -32768.0, 32767.0))                       \
  CASE(to_u16_##T, u16, T, WITHIN(a, -1.0, 65536.0))                           \
  CASE(to_i32_##T, i32, T, WITHIN(a, -0x1p31, 0x1p31))                         \
  CASE(to_u32_##T, u32, T, WITHIN(a, -1.0, 0x1p32))                            \
  CASE(to_i64_##T, i64, T, WITHIN(a, -0x1p63, 0x1p63))                         \
  CASE(to_u64_##T, u64, T, WITHIN(a, -1.0, 0x1p64))                            \
  CASE(to_f16_##T, f16, T, a) CASE(to_f32_##T, f32, T, a) CASE(to_f64_##T, f64, T, a) \
  CASE(from_u8_##T, T, u32, (T)(u8)(a >> 8))                                   \
  CASE(from_i16_##T, T, i16, a) CASE(from_u16_##T, T, u16, a)                  \
  CASE(from_i32_##T, T, i32, a) CASE(from_u32_##T, T, u32, a)                  \
  CASE(from_i64_##T, T, i64, a) CASE(from_u64_##T, T, u64, a)

FLOAT(f16) FLOAT(f32) FLOAT(f64)

CASE(fma_f32, f32, f32, FMA(a, -b, c))
CASE(fma_f64, f64, f64, FMA(a, -b, c))
CASE(fma_literals, f32, f32, FMA(FMA(a, 3.7f, b), c, 9.1f))
CASE(fma_dual, f32, f32, FMA(a * 3.f, b + 2.f, (a - c) * (b * c)) + FMA(a, b, c) * (c + a))
CASE(fma_mixed, f32, f16, FMA((f32)a, -(f32)b, ABS((f32)c) * 3.f))
CASE(fma_mixed_to_half, f16, f32, ({ volatile f16 h = c; FMA(a, b, (f32)h); }))
CASE(ldexp_f32, f32, f32, __builtin_ldexpf(a, (i32)(BITS(u32, b) % 600) - 300))
CASE(ldexp_f64, f64, f64, __builtin_ldexp(a, (i32)(BITS(u64, b) % 4400) - 2200))
CASE(mantissa_f32, f32, f32, ({ int e; __builtin_frexpf(a, &e); }))
CASE(mantissa_f64, f64, f64, ({ int e; __builtin_frexp(a, &e); }))
CASE(exponent_f32, i32, f32, ({ int e; __builtin_frexpf(__builtin_isfinite(a) ? a : 1, &e); e; }))
CASE(exponent_f64, i32, f64, ({ int e; __builtin_frexp(__builtin_isfinite(a) ? a : 1, &e); e; }))
// Not every host's C library can round to bfloat16.
VERSUS(to_bfloat, f32, f32, ({ volatile __bf16 h = a; h; }),
       a != a ? a : BITS(f32, (BITS(u32, a) + 0x7fff + (BITS(u32, a) >> 16 & 1)) & 0xffff0000))

// LLVM expands these to within OpenCL's bound of 3 ulps.
NEAR(exp, 3, f32, f32, __builtin_expf(a), __builtin_exp(a))
NEAR(exp2, 3, f32, f32, __builtin_exp2f(a), __builtin_exp2(a))
NEAR(log, 3, f32, f32, __builtin_logf(a), __builtin_log(a))
NEAR(log2, 3, f32, f32, __builtin_log2f(a), __builtin_log2(a))
NEAR(exp2_f16, 1, f16, f16, __builtin_elementwise_exp2(a), __builtin_exp2(a))
NEAR(log2_f16, 1, f16, f16, __builtin_elementwise_log2(a), __builtin_log2(a))

typedef VECTOR(f16, 2) f16x2;
#define PAIR(name, ...)                                                        \
  CASE(name##_low, f16, f16, ({ f16x2 x = {a, b}, y = {c, a}; volatile f16x2 r = __VA_ARGS__; r.x; })) \
  CASE(name##_high, f16, f16, ({ f16x2 x = {a, b}, y = {c, a}; volatile f16x2 r = __VA_ARGS__; r.y; }))

PAIR(pair_add, x - y.yx)
PAIR(pair_mul, x * y)
PAIR(pair_constant, x + (f16)1)
PAIR(pair_min, SMALLER(PLAIN(x), PLAIN(y)))

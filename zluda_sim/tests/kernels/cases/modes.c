// Single instructions under every rounding and denormal mode, against the host's.

#define UNDER_EVERY_MODE
#define LANES_ONLY
#include "case.h"

// Wide enough to hold any product and sum of halves exactly.
#define WIDE(a) ((__float128)(a))

#define ARITHMETIC(T)                                                          \
  VERSUS(add_##T, T, T, VALU(T, "v_add_" #T " %0, %1, %2"), a + b)             \
  VERSUS(mul_##T, T, T, VALU(T, "v_mul_" #T " %0, %1, %2"), a * b)

ARITHMETIC(f32) ARITHMETIC(f64)
VERSUS(sub_f32, f32, f32, VALU(f32, "v_sub_f32 %0, %1, %2"), a - b)
VERSUS(subrev_f32, f32, f32, VALU(f32, "v_subrev_f32 %0, %1, %2"), b - a)
VERSUS(fma_f32, f32, f32, VALU(f32, "v_fma_f32 %0, %1, %2, %3"), __builtin_fmaf(a, b, c))
VERSUS(fma_f64, f64, f64, VALU(f64, "v_fma_f64 %0, %1, %2, %3"), __builtin_fma(a, b, c))
VERSUS(ldexp_f32, f32, f32, VALU(f32, "v_ldexp_f32 %0, %1, -16"), a * 0x1p-16f)
VERSUS(ldexp_f64, f64, f64, VALU(f64, "v_ldexp_f64 %0, %1, 64"), a * 0x1p64)

VERSUS(add_f16, f16, f16, a + b, WIDE(a) + WIDE(b))
VERSUS(mul_f16, f16, f16, a * b, WIDE(a) * WIDE(b))
VERSUS(fma_f16, f16, f16, __builtin_elementwise_fma(a, b, c), WIDE(a) * WIDE(b) + WIDE(c))

VERSUS(f32_from_f64, f32, f64, a, a)
VERSUS(f64_from_f32, f64, f32, a, a)
VERSUS(f16_from_f32, f16, f32, a, WIDE(a))
VERSUS(f32_from_f16, f32, f16, a, a)
VERSUS(f32_from_i32, f32, i32, a, a)
VERSUS(f32_from_u32, f32, u32, a, (i64)a)
VERSUS(f16_from_i16, f16, i16, a, WIDE(a))
VERSUS(f16_from_u16, f16, u16, a, WIDE(a))
VERSUS(less_f32, u32, f32, a < b, a < b)

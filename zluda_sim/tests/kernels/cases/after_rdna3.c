// What RDNA 3.5 and 4 have added, against C written from the pseudo-code in AMD's manuals.

#include "instructions.h"

// The scalar unit, on the first lane's arguments and with no lane active.
#define FIRST(x) __builtin_amdgcn_readfirstlane(AS(u32, in[3 * i + x]))
#define SCALAR(name, R, A, text, ...)                                          \
  VERSUS(name, R, A, ({ u32 r;                                                 \
    asm volatile("s_mov_b32 exec_lo, 0\n" text "\n s_mov_b32 exec_lo, -1"      \
                 : "=&s"(r) : "s"(FIRST(0)), "s"(FIRST(1)), "s"(FIRST(2)) : "scc"); \
    AS(R, r); }),                                                              \
    ({ a = AS(A, LINE(0, 0)), b = AS(A, LINE(1, 0)), c = AS(A, LINE(2, 0)); __VA_ARGS__; }))
SCALAR(scalar_sub, f32, f32, "s_sub_f32 %0, %1, %2", a - b)
SCALAR(scalar_fma, f32, f32, "s_mov_b32 %0, %3\n s_fmac_f32 %0, %1, %2", __builtin_fmaf(a, b, c))
SCALAR(scalar_literal, f32, f32, "s_fmamk_f32 %0, %1, 0x40600000, %2", __builtin_fmaf(a, 3.5f, b))
SCALAR(scalar_half, f16, f16, "s_mul_f16 %0, %1, %2", a * b)
SCALAR(scalar_high_half, f32, u32, "s_cvt_hi_f32_f16 %0, %1", BITS(f16, (u16)(a >> 16)))
SCALAR(scalar_compare, u32, f32, "s_cmp_nge_f32 %1, %2\n s_cselect_b32 %0, 1, 0", !(a >= b))

#if RDNA == 4
SCALAR(scalar_root, f32, f32, "v_s_sqrt_f32 %0, |%1|", __builtin_sqrtf(__builtin_fabsf(FLUSH(a))))

// Signalling NaNs count as any others, and -0 is less than +0.
#define BELOW(a, b) ((a) < (b) || ((a) == (b) && __builtin_signbit((f64)(a))))
#define CHOICE(x, y, ...) ({ auto p = (x); auto q = (y); (__VA_ARGS__) ? p : q; })
#define MIN_NUMBER(x, y) CHOICE(x, y, q != q || BELOW(p, q))
#define MAX_NUMBER(x, y) CHOICE(x, y, q != q || BELOW(q, p))
#define MINIMUM(x, y) CHOICE(x, y, p != p || BELOW(p, q))
#define MAXIMUM(x, y) CHOICE(x, y, p != p || BELOW(q, p))
#define EXTREME(name, T, operands, ...) VERSUS(name##_##T, T, T, VALU(T, "v_" #name "_" #T " %0, " operands), __VA_ARGS__)
#define OF_TWO(T)                                                              \
  EXTREME(min_num, T, "%1, %2", MIN_NUMBER(a, b)) EXTREME(max_num, T, "%1, %2", MAX_NUMBER(a, b)) \
  EXTREME(minimum, T, "%1, %2", MINIMUM(a, b)) EXTREME(maximum, T, "%1, %2", MAXIMUM(a, b))
OF_TWO(f32) OF_TWO(f64)
EXTREME(min3_num, f32, "%1, %2, %3", MIN_NUMBER(MIN_NUMBER(a, b), c))
EXTREME(maxmin_num, f32, "%1, %2, %3", MIN_NUMBER(MAX_NUMBER(a, b), c))
EXTREME(maximum3, f32, "%1, %2, %3", MAXIMUM(MAXIMUM(a, b), c))
EXTREME(minimummaximum, f32, "%1, %2, %3", MAXIMUM(MINIMUM(a, b), c))
VERSUS(pair_minimum, f16, f16, VALU(f16, "v_pk_minimum_f16 %0, %1, %2"), MINIMUM(a, b))
SCALAR(scalar_maximum, f32, f32, "s_maximum_f32 %0, %1, %2", MAXIMUM(a, b))

#define NARROW_LOAD(T)                                                         \
  VERSUS(scalar_load_##T, u32, u32, ({ u32 r;                                  \
    asm volatile("s_load_" #T " %0, %1, %2 offset:2\n s_wait_kmcnt 0"          \
                 : "=s"(r) : "s"(in), "s"(__builtin_amdgcn_readfirstlane(24 * i))); r; }), (T)(AT(0) >> 16))
NARROW_LOAD(u8) NARROW_LOAD(i8) NARROW_LOAD(u16) NARROW_LOAD(i16)

// What memory holds after an atomic with `b` on `a`.
#define UPDATED(name, R, text, ...)                                            \
  VERSUS(name, R, u32, ({                                                      \
    *(volatile u32 *)cell = a;                                                 \
    asm volatile(text " %0, %1, %0, off th:TH_ATOMIC_RETURN\n s_wait_loadcnt 0" : "+v"(b) : "v"(cell) : "memory"); \
    AS(R, *(volatile u32 *)cell >> 8 * (4 - sizeof(R))); }), __VA_ARGS__)
UPDATED(conditional_sub, u32, "global_atomic_cond_sub_u32", a >= b ? a - b : a)
UPDATED(clamped_sub, u32, "global_atomic_sub_clamp_u32", a < b ? 0 : a - b)
UPDATED(pair_add, f16, "global_atomic_pk_add_f16", BITS(f16, (u16)(a >> 16)) + BITS(f16, (u16)(b >> 16)))

WORD(permute_inactive, "v_mov_b32 %0, %3\n s_mov_b32 exec_lo, 0x55555555\n ds_bpermute_fi_b32 %0, %2, %1\n"
     "s_wait_dscnt 0\n s_mov_b32 exec_lo, -1", LANE % 2 ? c : AT(b / 4 % 32))

// Matrix products. The `a` of lane n < 16 gives row n of A, and its `b` column n of B. Lane n has
// their first 8 elements and lane n + 16 the others. Each lane reports its sum c % 8.
#define FRAGMENT(T, which, element)                                            \
  ({ VECTOR(T, 8) v; for (u32 k = 0; k < 8; k++) v[k] = element(LINE(which, LANE % 16), LANE / 16 * 8 + k); v; })
#define ADDENDS(T) ((VECTOR(T, 8)){0, 1, 2, 3, 4, 5, 6, 7} + (T)LANE)
#define EXPECTED (SUM(16, SIGNED_NIBBLE(LINE(0, LANE / 16 * 8 + c % 8), k) * NIBBLE(LINE(1, LANE % 16), k)) + (i64)(c % 8) + LANE)
#define WMMA(kind) __builtin_amdgcn_wmma_##kind##_w32_gfx12
#define HALVES FRAGMENT(f16, 0, SIGNED_NIBBLE), FRAGMENT(f16, 1, NIBBLE)
VERSUS(matrix_half, f32, u64, WMMA(f32_16x16x16_f16)(HALVES, ADDENDS(f32))[c % 8], EXPECTED)
VERSUS(matrix_packed_sums, f32, u64, WMMA(f16_16x16x16_f16)(HALVES, ADDENDS(f16))[c % 8], EXPECTED)
VERSUS(matrix_bytes, i32, u64,
       WMMA(i32_16x16x16_iu8)(1, BITS(VECTOR(i32, 2), FRAGMENT(i8, 0, SIGNED_NIBBLE)),
                              0, BITS(VECTOR(i32, 2), FRAGMENT(u8, 1, NIBBLE)), ADDENDS(i32), 0)[c % 8], EXPECTED)
#endif

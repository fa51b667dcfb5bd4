// Instructions that C does not reach, against C written from AMD's instruction set manual.

#include "instructions.h"

WORD(perm, "v_perm_b32 %0, %1, %2, %3", SUM(4, ({
  u32 s = BYTE(c, k);
  (s > 12 ? 255 : s == 12 ? 0 : s > 7 ? 255 * (BYTE(BOTH, 2 * s - 15) >> 7) : BYTE(BOTH, s)) << 8 * k; })))
WORD(alignbyte, "v_alignbyte_b32 %0, %1, %2, %3", BOTH >> 8 * (c & 3))
WORD(bfe_i32, "v_bfe_i32 %0, %1, %2, %3", ({
  i64 size = 1l << (c & 31), field = ((i32)a >> (b & 31)) & (size - 1);
  2 * field >= size ? field - size : field; }))
WORD(bfm, "v_bfm_b32 %0, %1, %2", ((1u << (a & 31)) - 1) << (b & 31))
WORD(sad_u8, "v_sad_u8 %0, %1, %2, %3", c + SUM(4, GAP(BYTE(a, k), BYTE(b, k))))
WORD(sad_hi_u8, "v_sad_hi_u8 %0, %1, %2, %3", c + 65536 * SUM(4, GAP(BYTE(a, k), BYTE(b, k))))
WORD(msad_u8, "v_msad_u8 %0, %1, %2, %3", c + SUM(4, BYTE(b, k) ? GAP(BYTE(a, k), BYTE(b, k)) : 0))
WORD(sad_u16, "v_sad_u16 %0, %1, %2, %3", c + SUM(2, GAP((u16)(a >> 16 * k), (u16)(b >> 16 * k))))
WORD(lerp, "v_lerp_u8 %0, %1, %2, %3", SUM(4, (BYTE(a, k) + BYTE(b, k) + BYTE(c, k) % 2) / 2 << 8 * k))
#if RDNA == 3
WORD(mad_u32_u16, "v_mad_u32_u16 %0, %1.h, %2.l, %3", (a >> 16) * (u16)b + c)
WORD(mad_i32_i16, "v_mad_i32_i16 %0, %1.l, %2.h, %3", (i16)a * ((i32)b >> 16) + c)
#endif
WORD(pack_u16, "v_cvt_pk_u16_u32 %0, %1, %2", LIMIT(a, 0, 65535) | LIMIT(b, 0, 65535) << 16)
WORD(pack_i16, "v_cvt_pk_i16_i32 %0, %1, %2",
     (u16)LIMIT((i32)a, -32768, 32767) | (u32)LIMIT((i32)b, -32768, 32767) << 16)
WORD(dot4_u8, "v_dot4_u32_u8 %0, %1, %2, %3", c + SUM(4, BYTE(a, k) * BYTE(b, k)))
#if RDNA >= 3
WORD(dot4_iu8, "v_dot4_i32_iu8 %0, %1, %2, %3 neg_lo:[1,0,0] clamp", ({
  i64 total = (i32)c + SUM(4, (i8)BYTE(a, k) * (i32)BYTE(b, k));
  LIMIT(total, -0x80000000l, 0x7fffffffl); }))
#endif
WORD(dot8_u4, "v_dot8_u32_u4 %0, %1, %2, %3", c + SUM(8, (a >> 4 * k & 15) * (b >> 4 * k & 15)))
#if RDNA == 3
WORD(swap_halves, "v_mov_b32 %0, %1\n v_swap_b16 %0.l, %0.h", a << 16 | a >> 16)
WORD(high_half_only, "v_mov_b32 %0, %3\n v_sub_nc_u16 %0.h, %1.l, %2.h", (u16)c | (a - (b >> 16)) << 16)
#endif
WORD(lower_lanes, "v_mbcnt_lo_u32_b32 %0, %1, %2\n v_mbcnt_hi_u32_b32 %0, %3, %0",
     b + __builtin_popcount(a & ((1u << i % 32) - 1)))
#if RDNA == 3
WORD(alignbit_high, "v_alignbit_b32 %0, %1, %2, %3.h", BOTH >> (c >> 16 & 31))
#endif
VERSUS(sliding_sad, u64, u64, __builtin_amdgcn_qsad_pk_u16_u8(a, b, c), SUM(4, ({
  u32 window = a >> 8 * k, sum = c >> 16 * k;
  (u64)(u16)(sum + SUM(4, GAP(BYTE(window, k), BYTE(b, k)))) << 16 * k; })))

// The scalar unit, on the first lane's `a`. The result is in s40 and s41.
#define SCALAR(name, text, ...)                                                \
  VERSUS(name, u64, u32, ({ u64 r;                                             \
    asm volatile("s_mov_b32 s41, 0\n" text : "=&{s[40:41]}"(r) : "s"(__builtin_amdgcn_readfirstlane(a)) : "scc"); \
    r; }), ({ a = in[3 * (i - i % 32)]; __VA_ARGS__; }))
SCALAR(whole_quads, "s_wqm_b32 s40, %1", SUM(8, (a >> 4 * k & 15 ? 15l : 0) << 4 * k))
SCALAR(quad_mask, "s_quadmask_b32 s40, %1", SUM(8, !!(a >> 4 * k & 15) << k))
SCALAR(replicate, "s_bitreplicate_b64_b32 s[40:41], %1", SUM(32, (a >> k & 1 ? 3ul : 0) << 2 * k))
SCALAR(write_exec, "s_andn1_wrexec_b32 s40, %1\n s_mov_b32 s41, exec_lo\n s_mov_b32 exec_lo, -1",
       (u64)~a << 32 | ~a)
SCALAR(mode_register, "s_getreg_b32 s40, hwreg(HW_REG_MODE, 4, 4)", 15)
SCALAR(wave_number, "s_getreg_b32 s40, hwreg(HW_REG_HW_ID1, 0, 5)", i / 32 % 8)

VERSUS(legacy_product, f32, f32, VALU(f32, "v_mul_legacy_f32 %0, %1, %2"), a == 0 || b == 0 ? 0 : a * b)
#if RDNA < 4
VERSUS(legacy_fma, f32, f32, VALU(f32, "v_mov_b32 %0, %3\n v_fmac_legacy_f32 %0, %1, %2"),
       a == 0 || b == 0 ? c : __builtin_fmaf(a, b, c))
#endif
#define AXIS(z, y, x) (__builtin_fabsf(c) >= __builtin_fabsf(a) && __builtin_fabsf(c) >= __builtin_fabsf(b) ? (z) \
                       : __builtin_fabsf(b) >= __builtin_fabsf(a) ? (y) : (x))
VERSUS(cube_face, f32, f32, __builtin_amdgcn_cubeid(a, b, c), AXIS(4 + (c < 0), 2 + (b < 0), a < 0))
VERSUS(cube_s, f32, f32, __builtin_amdgcn_cubesc(a, b, c), AXIS(c < 0 ? -a : a, a, a < 0 ? c : -c))
VERSUS(cube_t, f32, f32, __builtin_amdgcn_cubetc(a, b, c), AXIS(-b, b < 0 ? -c : c, -b))
VERSUS(cube_major, f32, f32, __builtin_amdgcn_cubema(a, b, c), 2 * AXIS(c, b, a))
VERSUS(sixteenths, f32, u32, VALU(f32, "v_cvt_off_f32_i4 %0, %1"), ((i32)(a & 7) - (i32)(a & 8)) * .0625f)
#define NORMAL(x, low, scale) (u32)(u16)(i32)(x != x ? 0 : __builtin_rint(LIMIT((f64)x, low, 1) * scale))
VERSUS(signed_normal, u32, f32, VALU(u32, "v_cvt_pknorm_i16_f32 %0, %1, %2"),
       NORMAL(a, -1, 32767) | NORMAL(b, -1, 32767) << 16)
VERSUS(unsigned_normal, u32, f32, VALU(u32, "v_cvt_pknorm_u16_f32 %0, %1, %2"),
       NORMAL(a, 0, 65535) | NORMAL(b, 0, 65535) << 16)

#if RDNA >= 3
VERSUS(dual_swap, u32, u32, ({
  asm volatile("v_mov_b32 v40, %0\n v_mov_b32 v41, %1\n"
               "v_dual_mov_b32 v40, v41 :: v_dual_mov_b32 v41, v40\n v_sub_nc_u32 %0, v40, v41"
               : "+v"(a) : "v"(b) : "v40", "v41");
  a; }), b - a)
#endif

VERSUS(saturating_i32, i32, f32, VALU(i32, "v_cvt_i32_f32 %0, %1"),
       a != a ? 0 : LIMIT((f64)a, -0x1p31, 0x1p31 - 1))
VERSUS(saturating_u32, u32, f64, VALU(u32, "v_cvt_u32_f64 %0, %1"), a != a ? 0 : LIMIT(a, 0, 0x1p32 - 1))
VERSUS(fract, f32, f32, VALU(f32, "v_fract_f32 %0, %1"),
       a - __builtin_floorf(a) == 1 ? 0x1.fffffep-1f : a - __builtin_floorf(a))
VERSUS(dot2, f32, u32, ({
  a = BITS(u32, ((VECTOR(f16, 2)){(i8)a, (i8)(a >> 8)}));
  b = BITS(u32, ((VECTOR(f16, 2)){(i8)b, (i8)(b >> 8)}));
  VALU(f32, "v_dot2_f32_f16 %0, %1, %2, 2.0 neg_hi:[1,0,0]"); }),
  (i8)a * (i8)b - (i8)(a >> 8) * (i8)(b >> 8) + 2)

// Small integers, so that the order of the sum cannot matter.
#define SMALL(x, k) ((i32)((x) >> 3 * (k) & 7) - 3)
#define TWO(T, x) BITS(u32, ((VECTOR(T, 2)){SMALL(x, 0), SMALL(x, 1)}))
#define DOT2(name, R, T, text)                                                 \
  VERSUS(name, f32, u32, ({ a = TWO(T, a), b = TWO(T, b), c = AS(u32, ((union { u64 raw; R value; }){.value = 64}).raw); \
                            AS(R, VALU(u32, text)); }),                        \
         SMALL(a, 0) * SMALL(b, 0) + SMALL(a, 1) * SMALL(b, 1) + 64)
#if RDNA == 3
DOT2(dot2_half, f16, f16, "v_dot2_f16_f16 %0.l, %1, %2, %3.l")
DOT2(dot2_bfloat, __bf16, __bf16, "v_dot2_bf16_bf16 %0.l, %1, %2, %3.l")
DOT2(dot2_from_bfloat, f32, __bf16, "v_dot2_f32_bf16 %0, %1, %2, %3")
#endif
#if RDNA < 4
DOT2(dot2_accumulating, f32, f16, "v_mov_b32 %0, %3\n v_dot2c_f32_f16 %0, %1, %2")
#endif

// The manual's bounds are 1 ulp, and these flush denormals in any mode.
NEAR(rcp, 1, f32, f32, VALU(f32, "v_rcp_f32 %0, %1"), FLUSH(1 / FLUSH(a)))
NEAR(rsq, 1, f32, f32, VALU(f32, "v_rsq_f32 %0, %1"), 1 / __builtin_sqrtl(FLUSH(a)))
NEAR(exp, 1, f32, f32, VALU(f32, "v_exp_f32 %0, %1"), FLUSH(__builtin_exp2l(a)))
#define TURNS ((i16)a / 4096.f + 0x1p-13f)
#define TAU 6.283185307179586476925L
NEAR(sin, 1, f32, u32, __builtin_amdgcn_sinf(TURNS), __builtin_sinl(TAU * TURNS))
NEAR(cos, 1, f32, u32, __builtin_amdgcn_cosf(TURNS), __builtin_cosl(TAU * TURNS))
NEAR(two_over_pi, 1, f64, u32,
     __builtin_amdgcn_trig_preop((f64)a + 1, 0) + __builtin_amdgcn_trig_preop((f64)a + 1, 1), 4 / TAU)

#ifdef __AMDGCN__
#define IN_LDS(operation) ({                                                   \
  SHARED u32 lds[256];                                                         \
  lds[THREAD] = a; operation(&lds[THREAD], b, __ATOMIC_SEQ_CST, "workgroup"); lds[THREAD]; })
#endif
VERSUS(increment, u32, u32, IN_LDS(__builtin_amdgcn_atomic_inc32), a >= b ? 0 : a + 1)
VERSUS(decrement, u32, u32, IN_LDS(__builtin_amdgcn_atomic_dec32), a == 0 || a > b ? b : a - 1)

// Across lanes.
#define DPP(name, control, ...)                                                \
  WORD(name, "v_mov_b32 %0, %3\n v_add_nc_u32_dpp %0, %1, %2 " control, __VA_ARGS__)
DPP(quad, "quad_perm:[3,0,0,2]", AT(LANE / 4 * 4 + (u32[]){3, 0, 0, 2}[LANE % 4]) + b)
DPP(shift_left, "row_shl:3", LANE % 16 < 13 ? AT(LANE + 3) + b : c)
DPP(shift_right, "row_shr:2 bound_ctrl:1", (LANE % 16 >= 2 ? AT(LANE - 2) : 0) + b)
DPP(rotate, "row_ror:5", AT(LANE / 16 * 16 + (LANE + 11) % 16) + b)
DPP(mirror, "row_mirror row_mask:2 bank_mask:5", LANE >= 16 && LANE % 8 < 4 ? AT(47 - LANE) + b : c)
DPP(half_mirror, "row_half_mirror", AT(LANE / 8 * 8 + 7 - LANE % 8) + b)
DPP(share, "row_share:9", AT(LANE / 16 * 16 + 9) + b)
DPP(exchange, "row_xmask:6", AT(LANE ^ 6) + b)
DPP(eight, "dpp8:[7,7,1,2,3,4,5,0]", AT(LANE / 8 * 8 + (u32[]){7, 7, 1, 2, 3, 4, 5, 0}[LANE % 8]) + b)

// As DPP, but only even lanes are active.
#define SPARSE(name, text, ...)                                                \
  WORD(name, "v_mov_b32 %0, %3\n s_mov_b32 exec_lo, 0x55555555\n" text "\n s_mov_b32 exec_lo, -1", \
       LANE % 2 ? c : (__VA_ARGS__))
SPARSE(inactive_source, "v_mov_b32_dpp %0, %1 row_xmask:1", c)
SPARSE(inactive_source_zero, "v_mov_b32_dpp %0, %1 row_xmask:1 bound_ctrl:1", 0)
SPARSE(inactive_source_fetched, "v_mov_b32_dpp %0, %1 row_xmask:1 fi:1", AT(LANE ^ 1))
SPARSE(inactive_permute, "ds_bpermute_b32 %0, %2, %1\n s_waitcnt lgkmcnt(0)", b & 4 ? 0 : AT(b / 4 % 32))

#define SELECTS 0x5a3c0f1e96d2b478
#define ROWS(builtin) builtin(c, a, (u32)SELECTS, (u32)(SELECTS >> 32), 0, 0)
#define SELECT (SELECTS >> 4 * (LANE % 16) & 15)
VERSUS(within_row, u32, u32, ROWS(__builtin_amdgcn_permlane16), AT((LANE & 16) + SELECT))
VERSUS(across_rows, u32, u32, ROWS(__builtin_amdgcn_permlanex16), AT((~LANE & 16) + SELECT))
VERSUS(pull, u32, u32, __builtin_amdgcn_ds_bpermute(b, a), AT(b / 4 % 32))
VERSUS(push, u32, u32, __builtin_amdgcn_ds_permute(4 * (LANE + 5), a), AT((LANE + 27) % 32))
VERSUS(swizzle_bits, u32, u32, __builtin_amdgcn_ds_swizzle(a, 5 << 10 | 2 << 5 | 29), AT((LANE & 29 | 2) ^ 5))
VERSUS(swizzle_quad, u32, u32, __builtin_amdgcn_ds_swizzle(a, 0x801b), AT(LANE ^ 3))
VERSUS(swizzle_rotate, u32, u32, __builtin_amdgcn_ds_swizzle(a, 0xc400 | 3 << 5), AT((LANE + 29) % 32))
VERSUS(swizzle_fft, u32, u32, __builtin_amdgcn_ds_swizzle(a, 0xe000), AT(__builtin_bitreverse32(LANE) >> 27))
VERSUS(append, u32, u32, ({
  SHARED i32 counters[8];
  auto counter = &counters[__builtin_amdgcn_readfirstlane(THREAD / 32)];
  *counter = 100;
  i32 old = LANE < 5 ? __builtin_amdgcn_ds_append(counter) : 0;
  old + 1000 * __builtin_amdgcn_ds_consume(counter) + 1000000 * *counter; }),
  (LANE < 5 ? 100 : 0) + 1000 * 105 + 1000000 * 73)
VERSUS(read_lane, u32, u32, __builtin_amdgcn_readlane(a, i / 32), AT(i / 32 % 32))
VERSUS(first_lane, u32, u32, LANE > 6 ? __builtin_amdgcn_readfirstlane(a) : 0, LANE > 6 ? AT(7) : 0)
VERSUS(ballot, u32, u32, __builtin_amdgcn_ballot_w32(a & 1), SUM(32, (AT(k) & 1) << k))
VERSUS(reduction, u32, u32, __builtin_amdgcn_wave_reduce_max_u32(a, 0),
       ({ u32 most = 0; for (u32 k = 0; k < 32; k++) most = MAX(most, AT(k)); most; }))

#if RDNA == 3
// Matrix products, in the layout of the manual's section on WMMA. The `a` of lane n < 16 gives row
// n of A, and its `b` column n of B. Each lane reports the result in register c % 8.
#define FRAGMENT(T, which, element)                                            \
  ({ VECTOR(T, 16) v; for (u32 k = 0; k < 16; k++) v[k] = element(LINE(which, LANE % 16), k); v; })
#define PRODUCT(of_a, of_b) SUM(16, of_a(LINE(0, 2 * (c % 8) + LANE / 16), k) * of_b(LINE(1, LANE % 16), k))
#define FACTORS(T, As) BITS(As, FRAGMENT(T, 0, SIGNED_NIBBLE)), BITS(As, FRAGMENT(T, 1, NIBBLE))
#define ADDENDS(T) ((VECTOR(T, 8)){0, 1, 2, 3, 4, 5, 6, 7} + (T)LANE)
#define EXPECTED (PRODUCT(SIGNED_NIBBLE, NIBBLE) + (i64)(c % 8) + LANE)
#define WMMA(kind) __builtin_amdgcn_wmma_##kind##_w32
VERSUS(matrix_half, f32, u64, WMMA(f32_16x16x16_f16)(FACTORS(f16, VECTOR(f16, 16)), ADDENDS(f32))[c % 8], EXPECTED)
VERSUS(matrix_bfloat, f32, u64,
       WMMA(f32_16x16x16_bf16)(FACTORS(__bf16, VECTOR(i16, 16)), (VECTOR(f32, 8))2)[c % 8],
       PRODUCT(SIGNED_NIBBLE, NIBBLE) + 2)
VERSUS(matrix_high_halves, f32, u64, ({
  VECTOR(f16, 16) sums;
  sums.even = -1, sums.odd = ADDENDS(f16);
  sums = WMMA(f16_16x16x16_f16_tied)(FACTORS(f16, VECTOR(f16, 16)), sums, 1);
  (f32)sums.odd[c % 8] + (f32)sums.even[c % 8]; }), EXPECTED - 1)
VERSUS(matrix_bytes, i32, u64,
       WMMA(i32_16x16x16_iu8)(1, BITS(VECTOR(i32, 4), FRAGMENT(i8, 0, SIGNED_NIBBLE)),
                              0, BITS(VECTOR(i32, 4), FRAGMENT(u8, 1, 17 * NIBBLE)), ADDENDS(i32), 0)[c % 8],
       17 * PRODUCT(SIGNED_NIBBLE, NIBBLE) + (i64)(c % 8) + LANE)
VERSUS(matrix_nibbles_saturating, i32, u64,
       WMMA(i32_16x16x16_iu4)(1, BITS(VECTOR(i32, 2), LINE(0, LANE % 16)), 0, BITS(VECTOR(i32, 2), LINE(1, LANE % 16)),
                              ADDENDS(i32) + 0x7fffff80, 1)[c % 8],
       MIN(EXPECTED + 0x7fffff80, 0x7fffffffl))
#endif

// What CDNA has and RDNA lacks, and whatever crosses the halves of a wave of 64 lanes. The host's
// side is written from AMD's manuals.

#include "instructions.h"

#define KEEPING(text) "v_mov_b32 %0, %3\n" text
WORD(cleared_half, KEEPING("v_subrev_u16 %0, %1, %2"), (u16)(b - a))
WORD(cleared_by_legacy, KEEPING("v_mad_legacy_u16 %0, %1, %2, %3"), (u16)(a * b + c))
WORD(kept_half, KEEPING("v_mad_u16 %0, %1, %2, %3"), (c & 0xffff0000) | (u16)(a * b + c))
WORD(chosen_half, KEEPING("v_add_i16 %0, %1, %2 op_sel:[1,0,1]"), (u16)c | ((a >> 16) + b) << 16)
WORD(dot2_in_place, KEEPING("v_dot2c_i32_i16 %0, %1, %2"), c + SUM(2, (i16)(a >> 16 * k) * (i16)(b >> 16 * k)))

// Pairs of words.
#define WORD_OF(x, k) ((u32)((x) >> 32 * (k)))
#define SINGLE(x, k) BITS(f32, WORD_OF(x, k))
#define PAIR(name, k, text, ...) VERSUS(name, f32, u64, SINGLE(VALU(u64, text), k), __VA_ARGS__)
#define FUSED "v_pk_fma_f32 %0, %1, %2, %3 op_sel:[1,0,0] op_sel_hi:[0,1,1] neg_lo:[0,0,1] neg_hi:[0,1,0]"
PAIR(pair_low, 0, FUSED, __builtin_fmaf(SINGLE(a, 1), SINGLE(b, 0), -SINGLE(c, 0)))
PAIR(pair_high, 1, FUSED, __builtin_fmaf(SINGLE(a, 0), -SINGLE(b, 1), SINGLE(c, 1)))
PAIR(pair_constant, 1, "v_pk_mul_f32 %0, %1, 4.0 op_sel_hi:[1,0]", SINGLE(a, 1) * 4)
VERSUS(pair_move, u64, u64, VALU(u64, "v_pk_mov_b32 %0, %1, %2 op_sel:[1,0]"), a >> 32 | b << 32)
#if PROCESSOR == 0x942
VERSUS(shift_and_add, u64, u64, VALU(u64, "v_lshl_add_u64 %0, %1, 3, %2"), 8 * a + b)
#endif

VERSUS(accumulators, u32, u32, ({ u32 r;
  asm volatile("v_accvgpr_write_b32 a0, %1\n v_accvgpr_mov_b32 a5, a0\n v_mov_b32 v5, 0\n v_accvgpr_read_b32 %0, a5"
               : "=v"(r) : "v"(a) : "a0", "a5", "v5"); r; }), a)
VERSUS(indexed, u32, u32, ({ u32 r;
  asm volatile("v_mov_b32 v40, %1\n v_mov_b32 v41, %2\n"
               "s_set_gpr_idx_on %3, gpr_idx(DST)\n v_mov_b32 v40, 7\n s_set_gpr_idx_off\n"
               "s_set_gpr_idx_on 1, gpr_idx(SRC0)\n v_mov_b32 %0, v40\n s_set_gpr_idx_off"
               : "=&v"(r) : "v"(a), "v"(b), "s"(__builtin_amdgcn_readfirstlane(i / 64 % 2)) : "v40", "v41"); r; }),
       i / 64 % 2 ? 7 : b)

// The upper lanes still read the old s40, which the lower lanes' results replace.
VERSUS(mask_over_source, u64, u32, ({ u64 r;
  asm volatile("s_mov_b32 s40, 0x10000\n v_cmp_lt_u32 s[40:41], s40, %1" : "=&{s[40:41]}"(r) : "v"(a)); r; }),
  SUM(64, (u64)(0x10000 < AT(k)) << k))
WORD(lower_lanes, "v_mbcnt_lo_u32_b32 %0, %1, %2\n v_mbcnt_hi_u32_b32 %0, %3, %0",
     b + __builtin_popcountl(((u64)c << 32 | a) & ((1ul << LANE) - 1)))
VERSUS(read_lane, u32, u32, __builtin_amdgcn_readlane(a, i / 64), AT(i / 64 % 64))
WORD(write_lane, KEEPING("v_writelane_b32 %0, 9, 45"), LANE == 45 ? 9 : c)
VERSUS(first_lane, u32, u32, LANE > 40 ? __builtin_amdgcn_readfirstlane(a) : 0, LANE > 40 ? AT(41) : 0)
VERSUS(pull, u32, u32, __builtin_amdgcn_ds_bpermute(b, a), AT(b / 4 % 64))
VERSUS(push, u32, u32, __builtin_amdgcn_ds_permute(4 * (LANE + 5), a), AT((LANE + 59) % 64))
VERSUS(swizzle, u32, u32, __builtin_amdgcn_ds_swizzle(a, 21 << 10 | 31), AT(LANE ^ 21))
VERSUS(running_sum, u32, u32, ({
  SHARED u32 sums[4];
  auto sum = &sums[__builtin_amdgcn_readfirstlane(THREAD / 64)];
  *sum = 0;
  __atomic_fetch_add(sum, a, __ATOMIC_SEQ_CST); }), SUM(LANE, AT(k)))

// The destination is the source, which all lanes must read before any writes.
#define DPP(name, control, ...) WORD(name, "v_mov_b32 %0, %1\n v_add_u32_dpp %0, %0, %2 " control, __VA_ARGS__)
DPP(rows, "row_shr:1 row_mask:0xa", LANE & 16 && LANE % 16 ? AT(LANE - 1) + b : a)
DPP(wave_left, "wave_shl:1", LANE < 63 ? AT(LANE + 1) + b : a)
DPP(wave_right, "wave_shr:1 bound_ctrl:1", (LANE ? AT(LANE - 1) : 0) + b)
DPP(wave_round_left, "wave_rol:1", AT((LANE + 1) % 64) + b)
DPP(wave_round_right, "wave_ror:1", AT((LANE + 63) % 64) + b)
DPP(next_row, "row_bcast:15 row_mask:0xa", LANE & 16 ? AT(LANE / 16 * 16 - 1) + b : a)
DPP(next_half, "row_bcast:31 row_mask:0xc", LANE >= 32 ? AT(31) + b : a)
DPP(share, "row_newbcast:9", AT(LANE / 16 * 16 + 9) + b)

// Matrix products. The `a` of lane n gives row n of A, and its `b` column n of B.
#define FRAGMENT(T, count, side, which, element)                               \
  ({ VECTOR(T, count) v;                                                       \
     for (u32 k = 0; k < count; k++) v[k] = element(LINE(which, LANE % side), LANE / side * count + k); v; })
#define FACTORS(T, count, side, As)                                            \
  BITS(As, FRAGMENT(T, count, side, 0, SIGNED_NIBBLE)), BITS(As, FRAGMENT(T, count, side, 1, NIBBLE))
#define PRODUCT(side, depth, row) SUM(depth, SIGNED_NIBBLE(LINE(0, row), k) * NIBBLE(LINE(1, LANE % side), k))
#define ADDENDS(T) ((VECTOR(T, 4)){0, 1, 2, 3} + (T)LANE)
#define MFMA(kind, ...) __builtin_amdgcn_mfma_##kind(__VA_ARGS__, 0, 0, 0)
VERSUS(matrix_half, f32, u64, MFMA(f32_16x16x16f16, FACTORS(f16, 4, 16, VECTOR(f16, 4)), ADDENDS(f32))[c % 4],
       PRODUCT(16, 16, LANE / 16 * 4 + c % 4) + (i64)(c % 4) + LANE)
VERSUS(matrix_large, f32, u64, MFMA(f32_32x32x8bf16_1k, FACTORS(__bf16, 4, 32, VECTOR(i16, 4)), (VECTOR(f32, 16))2)[c % 16],
       PRODUCT(32, 8, c % 16 / 4 * 8 + LANE / 32 * 4 + c % 4) + 2)
VERSUS(matrix_double, f64, u64, MFMA(f64_16x16x4f64, FACTORS(f64, 1, 16, f64), ADDENDS(f64))[c % 4],
       PRODUCT(16, 4, c % 4 * 4 + LANE / 16) + (i64)(c % 4) + LANE)
// CDNA 2 takes subnormal halves for zeros.
VERSUS(matrix_tiny, f32, u64, MFMA(f32_16x16x16f16, (VECTOR(f16, 4))0x1p-20f16, (VECTOR(f16, 4))(f16)(LANE % 16), (VECTOR(f32, 4))0)[c % 4],
       PROCESSOR == 0x90a ? 0 : 0x1p-16f * (LANE % 16))
#if PROCESSOR == 0x942
// A line has 16 nibbles, so the second half of k is the first again.
#define TWICE(element) ({ VECTOR(i8, 8) v; for (u32 k = 0; k < 8; k++) v[k] = element; BITS(i64, v); })
VERSUS(matrix_more_bytes, i32, u64,
       MFMA(i32_16x16x32_i8, TWICE(SIGNED_NIBBLE(LINE(0, LANE % 16), LANE / 16 % 2 * 8 + k)),
            TWICE(NIBBLE(LINE(1, LANE % 16), LANE / 16 % 2 * 8 + k) * (1 + LANE / 32)), ADDENDS(i32))[c % 4],
       3 * PRODUCT(16, 16, LANE / 16 * 4 + c % 4) + (i64)(c % 4) + LANE)
#else
VERSUS(matrix_bytes, i32, u64, MFMA(i32_16x16x16i8, FACTORS(i8, 4, 16, i32), ADDENDS(i32))[c % 4],
       PRODUCT(16, 16, LANE / 16 * 4 + c % 4) + (i64)(c % 4) + LANE)
#endif

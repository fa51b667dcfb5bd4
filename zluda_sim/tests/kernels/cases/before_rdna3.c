// What RDNA 1 and 2 have and RDNA 3 lacks, against C written from AMD's manuals.

#include "instructions.h"

// Sub-dword addressing. The destination starts as `c`.
#define SDWA(name, text, ...) WORD(name, "v_mov_b32 %0, %3\n" text, __VA_ARGS__)
#define INTO(part, others) " dst_sel:" #part " dst_unused:UNUSED_" #others
SDWA(parts, "v_add_nc_u32_sdwa %0, %1, %2" INTO(DWORD, PAD) " src0_sel:BYTE_2 src1_sel:WORD_1",
     BYTE(a, 2) + (b >> 16))
SDWA(signed_parts, "v_sub_nc_u32_sdwa %0, sext(%1), sext(%2)" INTO(DWORD, PAD) " src0_sel:BYTE_1 src1_sel:WORD_0",
     (i8)BYTE(a, 1) - (i16)b)
SDWA(padded, "v_xor_b32_sdwa %0, %1, %2" INTO(BYTE_1, PAD), BYTE(a ^ b, 0) << 8)
SDWA(extended, "v_xor_b32_sdwa %0, %1, %2" INTO(BYTE_2, SEXT), (i8)(a ^ b) * 65536)
SDWA(preserved, "v_xor_b32_sdwa %0, %1, %2" INTO(WORD_1, PRESERVE), (a ^ b) << 16 | (u16)c)
SDWA(constant_part, "v_and_b32_sdwa %0, -2, %2" INTO(DWORD, PAD) " src0_sel:BYTE_0", 254 & b)
SDWA(compared_parts, "v_cmp_lt_u32_sdwa vcc_lo, %1, %2 src0_sel:BYTE_3 src1_sel:BYTE_0\n"
     "v_cndmask_b32_sdwa %0, %1, %2, vcc_lo" INTO(DWORD, PAD) " src0_sel:WORD_1 src1_sel:BYTE_1",
     BYTE(a, 3) < BYTE(b, 0) ? BYTE(b, 1) : a >> 16)
VERSUS(float_part, f32, u32, VALU(f32, "v_cvt_f32_f16_sdwa %0, -|%1|" INTO(DWORD, PAD) " src0_sel:WORD_1"),
       -__builtin_fabsf(BITS(f16, (u16)(a >> 16))))

WORD(high_half_only, "v_mov_b32 %0, %3\n v_sub_nc_u16 %0, %1, %2 op_sel:[0,1,1]", (u16)c | (a - (b >> 16)) << 16)
VERSUS(first_zero, u32, u32, ({ u32 r;
  asm("s_ff0_i32_b32 %0, %1" : "=s"(r) : "s"(__builtin_amdgcn_readfirstlane(a))); r; }),
  __builtin_ctzg(~AT(0), -1))

#if RDNA == 1
// The product is rounded, and no denormal survives.
VERSUS(unfused, f32, f32, VALU(f32, "v_mad_f32 %0, %1, %2, %3"), FLUSH(FLUSH(FLUSH(a) * FLUSH(b)) + FLUSH(c)))
VERSUS(unfused_in_place, f32, f32, VALU(f32, "v_mov_b32 %0, %3\n v_mac_f32 %0, %1, %2"),
       FLUSH(FLUSH(FLUSH(a) * FLUSH(b)) + FLUSH(c)))
VERSUS(unfused_literal, f32, f32, VALU(f32, "v_madmk_f32 %0, %1, 0x40600000, %2"), FLUSH(FLUSH(a) * 3.5f + FLUSH(b)))
#else
#define SIGNED_BYTES SUM(4, (i8)BYTE(a, k) * (i8)BYTE(b, k))
WORD(dot4_i8, "v_dot4_i32_i8 %0, %1, %2, %3", c + SIGNED_BYTES)
WORD(dot4_in_place, "v_mov_b32 %0, %3\n v_dot4c_i32_i8 %0, %1, %2", c + SIGNED_BYTES)
WORD(dot8_i4, "v_dot8_i32_i4 %0, %1, %2, %3", c + SUM(8, SIGNED_NIBBLE(a, k) * SIGNED_NIBBLE(b, k)))
WORD(dot2_u16, "v_dot2_u32_u16 %0, %1, %2, %3", c + SUM(2, (i64)(u16)(a >> 16 * k) * (u16)(b >> 16 * k)))
WORD(dot2_i16, "v_dot2_i32_i16 %0, %1, %2, %3", c + SUM(2, (i16)(a >> 16 * k) * (i16)(b >> 16 * k)))
#endif

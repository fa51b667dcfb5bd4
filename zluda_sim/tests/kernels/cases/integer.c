// Integer arithmetic, as C has it.

#include "case.h"

#define WIDTH(T) (8 * sizeof(T))
#define DIVISOR(T) ((T)(b == 0 || b == (T)-1 ? 7 : b))

#define INTEGER(T)                                                             \
  CASE(add_##T, T, T, a + b + c)                                               \
  CASE(sub_##T, T, T, (a - b) ^ (1000 - c))                                    \
  CASE(mad_##T, T, T, a * b + c)                                               \
  CASE(div_##T, T, T, a / DIVISOR(T))                                          \
  CASE(rem_##T, T, T, a % DIVISOR(T) + c / 10)                                 \
  CASE(shl_##T, T, T, (a << (b & (WIDTH(T) - 1))) | c)                         \
  CASE(shr_##T, T, T, a >> (b & (WIDTH(T) - 1)))                               \
  CASE(logic_##T, T, T, ((a & ~b) | (~a & c)) + (~(a ^ b) | ~c) + ~(a | c) + (a ^ b ^ c)) \
  CASE(compare_##T, u32, T,                                                    \
       (a < b) | (a <= c) << 1 | (a == b) << 2 | (b != c) << 3 | (b > c) << 4 | (c >= 100) << 5) \
  CASE(select_##T, T, T, a < b ? c : a > (T)-1000 ? 5 : b)                     \
  CASE(min3_##T, T, T, MIN(MIN(a, b), c) ^ MAX(MAX(a, b), c))                  \
  CASE(med3_##T, T, T, MAX(MIN(a, b), MIN(MAX(a, b), c)))                      \
  CASE(minmax_##T, T, T, MAX(MIN(a, b), c) - MIN(MAX(a, c), b))                \
  CASE(add_sat_##T, T, T, __builtin_elementwise_add_sat(a, b))                 \
  CASE(sub_sat_##T, T, T, __builtin_elementwise_sub_sat(a, b))                 \
  CASE(overflow_##T, u32, T, ({ T r;                                           \
    __builtin_add_overflow(a, b, &r) | __builtin_sub_overflow(a, c, &r) << 1 | \
    __builtin_mul_overflow(b, c, &r) << 2; }))                                 \
  CASE(widen_##T, i64, T, (i64)a * (i64)b + c)

INTEGER(u8) INTEGER(i8) INTEGER(u16) INTEGER(i16)
INTEGER(u32) INTEGER(i32) INTEGER(u64) INTEGER(i64)

#define UNSIGNED(T, bits)                                                      \
  CASE(count_##T, u32, T,                                                      \
       __builtin_popcountg(a) + 100 * __builtin_clzg(b, bits) + 10000 * __builtin_ctzg(c, -1)) \
  CASE(reverse_##T, T, T, __builtin_bitreverse##bits(a) + __builtin_bswap##bits(b)) \
  CASE(rotate_##T, T, T, __builtin_rotateleft##bits(a, b) + __builtin_rotateright##bits(c, 5)) \
  CASE(field_##T, T, T, ((a >> 3) & 0x3ff) + ((b >> (c & 7)) & (((T)1 << (a & 7)) - 1))) \
  CASE(distance_##T, T, T, (T)(MAX(a, b) - MIN(a, b)) + c)                     \
  CASE(set_bit_##T, T, T, ((a | (T)1 << (bits - 1)) + (b & ~((T)1 << 9))) * (c >> 7 & 1 ? 3 : 1000))

UNSIGNED(u16, 16) UNSIGNED(u32, 32) UNSIGNED(u64, 64)

CASE(high_u32, u32, u32, (u64)a * b >> 32)
CASE(high_i32, i32, i32, (i64)a * b >> 32)
CASE(high_u64, u64, u64, (unsigned __int128)a * b >> 64)
CASE(high_i64, i64, i64, (__int128)a * b >> 64)
CASE(carry_chain, u64, u64, (((unsigned __int128)a << 64 | b) + ((unsigned __int128)c << 40) - a) >> 50)
CASE(mul_u24, u64, u32, (u64)(a >> 8) * (b >> 8) ^ ((a & 0xffff) * (c & 0xfffff) + b))
CASE(mul_i24, i64, i32, (i64)(a >> 8) * (b >> 8) ^ ((a >> 9) * (c >> 12) + b))
CASE(signed_field, i64, i32, (i64)((i32)((u32)a << 7) >> 20) + (i8)b + (i64)(i16)c)
CASE(absolute, i64, i32, (a < 0 ? -a : a) + (i64)__builtin_clrsb(b))
CASE(shift_add, u32, u32, ((a << 2) + b) ^ ((a + c) << 3) ^ ((a ^ b) + c) ^ ((a & b) | c))
CASE(bytes, u32, u32, (a & 0xff00) | (b >> 24) | (b << 16 & 0xff0000) | (a << 24))
CASE(halves, u32, u32, (a >> 16 | (b & 0xffff0000)) + ((a & 0xffff) | c << 16) * (b >> 16 | c << 16))
CASE(literal, i64, i64, (a < -70000 ? 0x80000000 : -0x7fffffff) + (b & 0xfffffff0) + (-70000l >> (c & 63)))

#define PAIR(T, name, ...)                                                     \
  CASE(name##_##T##x2, u32, u32, ({                                            \
    VECTOR(T, 2) x = BITS(VECTOR(T, 2), a), y = BITS(VECTOR(T, 2), b), z = BITS(VECTOR(T, 2), c); \
    BITS(u32, (VECTOR(T, 2))(__VA_ARGS__)); }))
#define PAIRS(T)                                                               \
  PAIR(T, mad, x * y + z.yx)                                                   \
  PAIR(T, sub, (x.xx - y) * (T)3 + (T)-3)                                      \
  PAIR(T, constant, x + (VECTOR(T, 2)){0, 0x3f80})                             \
  PAIR(T, shift, (x << (y & (T)15)) + (z >> (x & (T)15)))                      \
  PAIR(T, extremes, MIN(x, y) - MAX(y, z))                                     \
  PAIR(T, saturate, __builtin_elementwise_sub_sat(__builtin_elementwise_add_sat(x, y), z))

PAIRS(u16) PAIRS(i16)

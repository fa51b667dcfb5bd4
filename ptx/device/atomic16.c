// Updates of one f16 or bf16, by compare-and-swap on the word that holds it.
//
// LLVM 22's own loop is wrong where it can prove the word aligned: it computes the new value once,
// from the first load. Its minimum and maximum also let a signalling NaN win.
#include "device.h"

#define SIGN 0x8000
#define CANONICAL_NAN 0x7fff
#define INFINITY_f16 0x7c00
#define INFINITY_bf16 0x7f80

static bool is_nan(u16 x, u16 infinity) { return (x & ~SIGN) > infinity; }

static u16 add_f16(u16 a, u16 b) {
    _Float16 sum = __builtin_bit_cast(_Float16, a) + __builtin_bit_cast(_Float16, b);
    return sum == sum ? __builtin_bit_cast(u16, sum) : CANONICAL_NAN;
}

// An f32 has enough bits for the first rounding not to disturb the second.
static u16 add_bf16(u16 a, u16 b) {
    float sum = __builtin_bit_cast(float, (u32)a << 16) + __builtin_bit_cast(float, (u32)b << 16);
    u32 bits = __builtin_bit_cast(u32, sum);
    return sum == sum ? (bits + 0x7fff + (bits >> 16 & 1)) >> 16 : CANONICAL_NAN;
}

// Orders numbers as integers, with -0 below +0.
static s16 rank(u16 x) { return x & SIGN ? x ^ 0x7fff : x; }

static u16 extreme(u16 a, u16 b, u16 infinity, bool greatest) {
    if (is_nan(a, infinity))
        return is_nan(b, infinity) ? CANONICAL_NAN : b;
    return is_nan(b, infinity) || (rank(a) > rank(b)) == greatest ? a : b;
}

#define UPDATE(name, expression)                                                                  \
    u16 update_##name(u8 *place, u16 b) EXPORT(atomic16, name);                                   \
    u16 update_##name(u8 *place, u16 b) {                                                         \
        u32 *word = (u32 *)__builtin_align_down(place, 4), shift = ((u64)place & 2) * 8;          \
        u32 seen = __scoped_atomic_load_n(word, __ATOMIC_RELAXED, __MEMORY_SCOPE_SYSTEM);         \
        for (;;) {                                                                                \
            u16 a = seen >> shift;                                                                \
            u32 wanted = seen ^ (u32)(a ^ expression) << shift;                                   \
            if (__scoped_atomic_compare_exchange_n(word, &seen, wanted, false, __ATOMIC_RELAXED,  \
                                                   __ATOMIC_RELAXED, __MEMORY_SCOPE_SYSTEM))      \
                return a;                                                                         \
        }                                                                                         \
    }

UPDATE(add_f16, add_f16(a, b))
UPDATE(add_bf16, add_bf16(a, b))
UPDATE(min_f16, extreme(a, b, INFINITY_f16, false))
UPDATE(max_f16, extreme(a, b, INFINITY_f16, true))
UPDATE(min_bf16, extreme(a, b, INFINITY_bf16, false))
UPDATE(max_bf16, extreme(a, b, INFINITY_bf16, true))

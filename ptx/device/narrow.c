// The floating-point formats that only `cvt` knows. Numbers come and go as their bits.
#include "device.h"

#define INLINE __attribute__((always_inline))

static const u32 SIGN = 0x80000000, INFINITE = 0x7f800000;

// Drops so many bits. To round, `value` is first raised by less than what the last kept bit is worth.
static u32 toward_zero(u32 value, u32 bits) { return value >> bits; }
static u32 ties_away(u32 value, u32 bits) { return (value + (1u << (bits - 1))) >> bits; }
static u32 ties_even(u32 value, u32 bits) { return ties_away(value - 1 + (value >> bits & 1), bits); }

// tf32 is an f32 whose last 13 bits do not count.
#define TF32(name, round)                                             \
    u32 name(u32 single, u32 relu, u32 finite) EXPORT(narrow, name);  \
    INLINE u32 name(u32 single, u32 relu, u32 finite) {               \
        u32 sign = single & SIGN, magnitude = single ^ sign;          \
        u32 rounded = round(magnitude, 13) << 13;                     \
        if (finite && rounded == INFINITE)                            \
            rounded -= 1 << 13;                                       \
        return magnitude > INFINITE ? ~SIGN : relu && sign ? 0 : sign | rounded; \
    }

TF32(to_tf32_rz, toward_zero)
TF32(to_tf32_rna, ties_away)
TF32(to_tf32_rn, ties_even)

struct format {
    u32 exponent_bits, fraction_bits;
    // The codes of the largest number, and of what NaN becomes.
    u32 largest, nan;
};

static u32 bias(struct format format) { return (1u << (format.exponent_bits - 1)) - 1; }

// An f32, rounded to nearest and kept finite.
INLINE static u32 encode(struct format format, u32 single, bool relu) {
    u32 magnitude = single & ~SIGN, dropped = 23 - format.fraction_bits;
    u32 rebias = (127 - bias(format)) << 23, smallest_normal = rebias + (1 << 23);
    // The last bit of this number is worth the smallest subnormal, so a sum with it counts those.
    u32 anchor = smallest_normal + (dropped << 23);
    float sum = __builtin_bit_cast(float, magnitude) + __builtin_bit_cast(float, anchor);
    u32 code = magnitude < smallest_normal ? __builtin_bit_cast(u32, sum) - anchor
                                           : ties_even(magnitude - rebias, dropped);
    if (code > format.largest)
        code = format.largest;
    if (single & SIGN)
        code = relu ? 0 : code | 1 << (format.exponent_bits + format.fraction_bits);
    return magnitude > INFINITE ? format.nan : code;
}

// To an f16, which holds every value exactly.
INLINE static u32 decode(struct format format, u32 code) {
    u32 bits = format.exponent_bits + format.fraction_bits, magnitude = code & ((1 << bits) - 1);
    _Float16 unscaled = __builtin_bit_cast(_Float16, (u16)(magnitude << (10 - format.fraction_bits)));
    u16 half = __builtin_bit_cast(u16, unscaled * (_Float16)(1 << (15 - bias(format))));
    // Only e5m2 has the exponents of f16, and with them its infinities and NaNs.
    bool is_nan = format.exponent_bits < 5 && magnitude > format.largest;
    return is_nan ? 0x7fff : half | (code >> bits & 1) << 15;
}

#define FORMAT(name, ...)                                                                   \
    static const struct format name = {__VA_ARGS__};                                        \
    u32 to_##name(u32 single, u32 relu) EXPORT(narrow, to_##name);                          \
    INLINE u32 to_##name(u32 single, u32 relu) { return encode(name, single, relu); }       \
    u32 from_##name(u32 code) EXPORT(narrow, from_##name);                                  \
    INLINE u32 from_##name(u32 code) { return decode(name, code); }

FORMAT(e4m3, 4, 3, 0x7e, 0x7f)
FORMAT(e5m2, 5, 2, 0x7b, 0x7f)
FORMAT(e2m3, 2, 3, 0x1f, 0x1f)
FORMAT(e3m2, 3, 2, 0x1f, 0x1f)
FORMAT(e2m1, 2, 1, 0x07, 0x07)

// ue8m0 is the exponent of an f32, but its code 0 means 2^-127 and 255 is NaN.
u32 to_ue8m0(u32 single, u32 up, u32 finite) EXPORT(narrow, to_ue8m0);
INLINE u32 to_ue8m0(u32 single, u32 up, u32 finite) {
    u32 magnitude = single & ~SIGN;
    u32 code = (up && magnitude > 1 << 22 ? magnitude + (1 << 23) - 1 : magnitude) >> 23;
    return magnitude > INFINITE ? 255 : finite && code == 255 ? 254 : code;
}

// To a bf16.
u32 from_ue8m0(u32 code) EXPORT(narrow, from_ue8m0);
INLINE u32 from_ue8m0(u32 code) { return code == 0 ? 0x0040 : code == 255 ? 0x7fff : code << 7; }

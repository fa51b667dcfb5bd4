// Reads a texel and decodes it into four words.
#pragma once

#include "image.h"

INLINE u32x4 load_bytes(u64 address, u32 count) {
    switch (count) {
    case 1:
        return (u32x4){AT(u8, address)};
    case 2:
        return (u32x4){AT(u16, address)};
    case 4:
        return (u32x4){AT(u32, address)};
    case 8:
        return (u32x4){AT(u32x2, address).x, AT(u32x2, address).y};
    default:
        return AT(u32x4, address);
    }
}

// x / most, correctly rounded: one step of Newton's suffices for these divisors.
INLINE f32x4 fraction(f32x4 x, f32x4 most, f32x4 reciprocal) {
    f32x4 estimate = x * reciprocal;
    f32x4 remainder = __builtin_elementwise_fma(-estimate, most, x);
    return __builtin_elementwise_fma(remainder, reciprocal, estimate);
}

// IEC 61966-2-1.
INLINE float from_srgb(float x) {
    float curve = __builtin_amdgcn_exp2f(2.4f * __builtin_amdgcn_logf((x + 0.055f) * (1 / 1.055f)));
    return x <= 0.04045f ? x * (1 / 12.92f) : x == 1 ? 1 : curve;
}

// For channels of one or two bytes.
INLINE u32x4 decode_narrow(u32x4 raw, enum encoding encoding, bool bytes) {
    typedef s32 s32x4 __attribute__((ext_vector_type(4)));
    typedef u16 u16x4 __attribute__((ext_vector_type(4)));
    typedef _Float16 f16x4 __attribute__((ext_vector_type(4)));

    u32x4 at_top = bytes ? raw.xxxx << (u32x4){24, 16, 8, 0} : raw.xxyy << (u32x4){16, 0, 16, 0};
    u32x4 plain = at_top >> (bytes ? 24 : 16);
    s32x4 extended = (s32x4)at_top >> (bytes ? 24 : 16);
    f32x4 value;
    switch (encoding) {
    case UNSIGNED:
        return plain;
    case SIGNED:
        return (u32x4)extended;
    case FLOAT:
        value = __builtin_convertvector((f16x4) __builtin_convertvector(plain, u16x4), f32x4);
        break;
    case SNORM:
        value = __builtin_convertvector(extended, f32x4);
        value = fraction(value, bytes ? 127 : 32767, bytes ? 1.f / 127 : 1.f / 32767);
        value = __builtin_elementwise_maxnum(value, (f32x4)-1);
        break;
    case UNORM_10_10_10_2:
        const f32x4 most = {1023, 1023, 1023, 3};
        value = __builtin_convertvector(raw.xxxx >> (u32x4){0, 10, 20, 30} & 1023, f32x4);
        value = fraction(value, most, 1 / most);
        break;
    default:
        value = __builtin_convertvector(plain, f32x4);
        value = fraction(value, bytes ? 255 : 65535, bytes ? 1.f / 255 : 1.f / 65535);
        if (encoding == SRGB)
            value.xyz = (f32x3){from_srgb(value.x), from_srgb(value.y), from_srgb(value.z)};
    }
    return (u32x4)value;
}

// The position is inside the level. Missing colours read as 0, and a missing alpha as 1.
INLINE u32x4 read_texel(Image image, struct level level, u32x3 at) {
    struct format format = image->texels.format;
    u32 bytes = texel_bytes(image);
    u32x4 texel = load_bytes(row_address(level, at.y, at.z) + (u64)at.x * bytes, bytes);
    if (format.channel_bytes < 4)
        texel = decode_narrow(texel, format.encoding, format.channel_bytes == 1);
    if (format.channels < 4)
        texel.w = format.encoding <= SIGNED ? 1 : __builtin_bit_cast(u32, 1.f);
    return texel;
}

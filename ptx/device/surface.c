// Where `suld`, `sust` and `sured` find their bytes, and how `sust.p` encodes a texel.
#include "image.h"

// The address of the `x`th item of `size` bytes in a row. Outside the image it is that of the nearest
// item if `clamp` is set, and else null.
DEFINE(surface, u64, locate, Image image, s32 x, s32 y, s32 slice, u32 size, u32 clamp) {
    struct level level = level_of(image, 0);
    s32x3 last = (s32x3){level.extent.x * texel_bytes(image) / MAX(size, 1u), level.extent.y, level.extent.z} - 1;
    s32x3 nearest = CLAMP_TO(((s32x3){x, y, slice}), (s32x3)0, last);
    bool inside = nearest.x == x && nearest.y == y && nearest.z == slice;
    if (last.x < 0 || !(inside || clamp))
        return 0;
    return row_address(level, nearest.y, nearest.z) + (u32)nearest.x * size;
}

DEFINE(surface, u32, texel_size, Image image) {
    return texel_bytes(image);
}

DEFINE(surface, u32, is_signed, Image image) {
    return image->texels.format.encoding == SIGNED;
}

// A value that does not fit the channel saturates.
INLINE u32 encode_narrow(u32 value, enum encoding encoding, u32 bits) {
    s32 most = (1 << bits) - 1;
    float number = __builtin_bit_cast(float, value);
    switch (encoding) {
    case UNSIGNED:
        return MIN(value, (u32)most);
    case SIGNED:
        return CLAMP_TO((s32)value, ~(most / 2), most / 2) & most;
    case FLOAT:
        return __builtin_bit_cast(u16, (_Float16)number);
    case SNORM:
        return number != number ? 0 : (s32)__builtin_rintf(clamp_float(number, -1, 1) * (most / 2)) & most;
    default:
        return __builtin_rintf(clamp_float(number, 0, 1) * most);
    }
}

DEFINE(surface, void, store_texel, Image image, u64 address, u32 r, u32 g, u32 b, u32 a) {
    struct format format = image->texels.format;
    u32x4 words = {r, g, b, a};
    if (format.channel_bytes < 4) {
        u64 packed = 0;
        for (int channel = 3; channel >= 0; channel--) {
            u32 bits = format.encoding != UNORM_10_10_10_2 ? 8 * format.channel_bytes : channel < 3 ? 10 : 2;
            packed = packed << bits | encode_narrow(words[channel], format.encoding, bits);
        }
        words.xy = (u32x2)packed;
    }
    switch (texel_bytes(image)) {
    case 1:
        AT(u8, address) = words.x;
        break;
    case 2:
        AT(u16, address) = words.x;
        break;
    case 4:
        AT(u32, address) = words.x;
        break;
    case 8:
        AT(u32x2, address) = words.xy;
        break;
    default:
        AT(u32x4, address) = words;
    }
}

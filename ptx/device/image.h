// The descriptor of a texture or surface, and where its texels lie. `src/texture.rs` describes it.
#pragma once

#include "device.h"

enum slices : u32 { LAYERS, DEPTH };
enum encoding : u32 { UNSIGNED, SIGNED, FLOAT, UNORM, SNORM, SRGB, UNORM_10_10_10_2 };
enum coordinates : u32 { TEXELS, NORMALIZED };
enum addressing : u32 { WRAP, MIRROR, CLAMP = 3, BORDER };
enum filter : u32 { NEAREST, LINEAR };
enum cube_edges : u32 { ADDRESSED, SEAMLESS };
enum usage : u32 { TEXTURE, SURFACE };

struct format {
    enum encoding encoding;
    u32 channel_bytes;
    u32 channels;
};

struct texels {
    u64 levels[16];
    u32 extent[3];
    u32 pitch;
    u32 level_count;
    u32 layer_count;
    enum slices slices;
    struct format format;
};

struct sampler {
    enum coordinates coordinates;
    enum addressing addressing[3];
    enum filter filter;
    enum filter level_filter;
    enum cube_edges cube_edges;
    float level_bias;
    float level_range[2];
    u32 border[4];
};

// In the constant space, a descriptor that all lanes share is read by scalar loads.
typedef const __attribute__((address_space(4))) struct descriptor {
    enum usage usage;
    struct texels texels;
    struct sampler sampler;
} *Image;

typedef u32 u32x2 __attribute__((ext_vector_type(2)));
typedef u32 u32x3 __attribute__((ext_vector_type(3)));
typedef u32 u32x4 __attribute__((ext_vector_type(4)));
typedef s32 s32x3 __attribute__((ext_vector_type(3)));
typedef float f32x3 __attribute__((ext_vector_type(3)));
typedef float f32x4 __attribute__((ext_vector_type(4)));

// Starts the definition of a function that the compiler calls.
#define DEFINE(file, type, name, ...) type name(__VA_ARGS__) EXPORT(file, name); type name(__VA_ARGS__)
#define INLINE [[gnu::always_inline]] static inline
#define MIN(a, b) __builtin_elementwise_min(a, b)
#define MAX(a, b) __builtin_elementwise_max(a, b)
#define CLAMP_TO(x, least, most) MIN(MAX(x, least), most)
// The `type` at an address in global memory.
#define AT(type, address) (*(__attribute__((address_space(1))) type *)(address))

// Unlike `CLAMP_TO`, this takes NaN to `least`.
INLINE float clamp_float(float x, float least, float most) {
    return __builtin_fminf(__builtin_fmaxf(x, least), most);
}

struct level {
    u64 address;
    u32x3 extent;
    u32 pitch;
};

INLINE bool is_bound(Image image) {
    return image->texels.levels[0] != 0;
}

INLINE u32 last_level(Image image) {
    return MAX(image->texels.level_count, 1u) - 1;
}

INLINE u32 texel_bytes(Image image) {
    return image->texels.format.channel_bytes * image->texels.format.channels;
}

// `index` is at most `last_level`.
INLINE struct level level_of(Image image, u32 index) {
    u32x3 extent = {image->texels.extent[0], image->texels.extent[1], image->texels.extent[2]};
    if (index == 0)
        return (struct level){image->texels.levels[0], extent, image->texels.pitch};
    u32x3 halvings = {index, index, image->texels.slices == DEPTH ? index : 0};
    extent = MAX(extent >> halvings, (u32x3)1);
    return (struct level){image->texels.levels[index], extent, extent.x * texel_bytes(image)};
}

INLINE u64 row_address(struct level level, u32 y, u32 slice) {
    return level.address + (u64)(slice * level.extent.y + y) * level.pitch;
}

// `txq`, `suq` and `istypep`. Each function has the name of its modifier.
#include "image.h"

#define QUERY(name, answer)                                                     \
    DEFINE(image_query, u32, name, [[maybe_unused]] Image image, [[maybe_unused]] u32 level) { return answer; }

INLINE u32x3 extent(Image image, u32 level) {
    return level <= last_level(image) ? level_of(image, level).extent : 0;
}

// The manual knows only OpenCL's numbers for formats.
INLINE u32 opencl_type(struct format format) {
    u32 rank = format.channel_bytes / 2;
    switch (format.encoding) {
    case SNORM:
        return 0x10D0 + rank;
    case UNORM_10_10_10_2:
        return 0x10D6;
    case SIGNED:
        return 0x10D7 + rank;
    case UNSIGNED:
        return 0x10DA + rank;
    case FLOAT:
        return 0x10DC + rank;
    default:
        return 0x10D2 + rank;
    }
}

INLINE u32 opencl_order(u32 channels) {
    return channels == 1 ? 0x10B0 : channels == 2 ? 0x10B2 : 0x10B5;
}

QUERY(width, extent(image, level).x)
QUERY(height, extent(image, level).y)
QUERY(depth, image->texels.slices == DEPTH ? extent(image, level).z : 1)
QUERY(channel_data_type, opencl_type(image->texels.format))
QUERY(channel_order, opencl_order(image->texels.format.channels))
QUERY(array_size, image->texels.layer_count)
QUERY(num_mipmap_levels, image->texels.level_count)
QUERY(num_samples, 0)
QUERY(memory_layout, 1)

QUERY(normalized_coords, image->sampler.coordinates)
QUERY(filter_mode, image->sampler.filter)
QUERY(addr_mode_0, image->sampler.addressing[0])
QUERY(addr_mode_1, image->sampler.addressing[1])
QUERY(addr_mode_2, image->sampler.addressing[2])

QUERY(texref, image->usage == TEXTURE)
QUERY(surfref, image->usage == SURFACE)
QUERY(samplerref, 0)

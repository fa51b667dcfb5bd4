// `tex` and `tld4`, by the formulas of the CUDA Programming Guide's chapter on texture fetching.
//
// Each function exists once for each geometry, with the same parameters. It ignores those that its
// geometry lacks.
#include "cube.h"
#include "texel.h"

enum geometry { GEOMETRY_1d = 1, GEOMETRY_2d, GEOMETRY_3d, GEOMETRY_cube };

// Filter weights are fixed-point numbers with 8 bits after the point.
enum { WEIGHT_BITS = 8, WHOLE = 1 << WEIGHT_BITS };

struct lookup {
    Image image;
    enum geometry geometry;
    // Of a cube, the normalised position on the face.
    f32x3 position;
    s32x3 offset;
    // Unless the geometry is 3D.
    u32 slice;
};

// The texels that a lookup touches start at `first`. `weight` is that of the next along each axis.
struct footprint {
    s32x3 first;
    f32x3 weight;
};

INLINE int axes(enum geometry geometry) {
    return geometry == GEOMETRY_cube ? 2 : geometry;
}

INLINE bool is_normalized(Image image, enum geometry geometry) {
    return geometry == GEOMETRY_cube || image->sampler.coordinates == NORMALIZED;
}

INLINE struct lookup aim(Image image, enum geometry geometry, u32 layer, f32x3 at, s32x3 offset) {
    u32 slice = MIN(layer, MAX(image->texels.layer_count, 1u) - 1);
    if (geometry == GEOMETRY_cube) {
        u32 face = face_of(at);
        at = to_face(face, at);
        at = (at / at.z + 1) * 0.5f;
        slice = 6 * slice + face;
    }
    return (struct lookup){image, geometry, at, offset, slice};
}

// Brings a coordinate to within a few texels of where its addressing mode repeats or ends.
INLINE float in_texels(struct lookup lookup, int axis, u32 extent) {
    float x = lookup.position[axis];
    enum addressing mode = lookup.image->sampler.addressing[axis];
    if (is_normalized(lookup.image, lookup.geometry)) {
        // Below zero, the sum that wraps a coordinate would round it.
        if (mode <= MIRROR)
            x -= 2 * __builtin_truncf(0.5f * x);
        x *= extent;
    }
    return x != x ? 0 : clamp_float(x, -2.f * extent - 16, 2.f * extent + 16);
}

INLINE struct footprint footprint_of(struct lookup lookup, struct level level, enum filter filter) {
    struct footprint footprint = {{0, 0, lookup.slice}, 0};
#pragma unroll
    for (int axis = 0; axis < axes(lookup.geometry); axis++) {
        float x = in_texels(lookup, axis, level.extent[axis]);
        s32 first = __builtin_floorf(x);
        if (filter == LINEAR) {
            s32 fixed = (s32)__builtin_rintf(x * WHOLE) - WHOLE / 2;
            first = fixed >> WEIGHT_BITS;
            footprint.weight[axis] = (fixed & (WHOLE - 1)) * (1.f / WHOLE);
        }
        footprint.first[axis] = first + lookup.offset[axis];
    }
    return footprint;
}

INLINE s32 repeat(s32 index, s32 extent, enum addressing mode) {
    s32 period = mode == MIRROR ? 2 * extent : extent;
    index %= period;
    index += index < 0 ? period : 0;
    return index < extent ? index : period - 1 - index;
}

// The texel at a position that may be outside the level.
INLINE u32x4 tap(struct lookup lookup, struct level level, s32x3 at) {
    auto sampler = &lookup.image->sampler;
    bool is_border = false;
#pragma unroll
    for (int axis = 0; axis < axes(lookup.geometry); axis++) {
        if ((u32)at[axis] < level.extent[axis])
            continue;
        enum addressing mode = sampler->addressing[axis];
        if (lookup.geometry == GEOMETRY_cube && sampler->cube_edges == SEAMLESS)
            at = across_edge(at, level.extent.x);
        else if (mode <= MIRROR)
            at[axis] = repeat(at[axis], level.extent[axis], mode);
        else
            is_border |= mode == BORDER;
    }
    if (is_border)
        return (u32x4){sampler->border[0], sampler->border[1], sampler->border[2], sampler->border[3]};
    // This also keeps a lookup of the wrong geometry inside the image.
    return read_texel(lookup.image, level, (u32x3)CLAMP_TO(at, (s32x3)0, (s32x3)level.extent - 1));
}

// A texel of weight 0 is not read, so it spreads no NaN. One of weight 1 keeps its bits.
INLINE u32x4 blend(u32x4 sum, u32x4 texel, float weight) {
    f32x4 more = __builtin_elementwise_fma((f32x4)texel, (f32x4)weight, (f32x4)sum);
    return weight == 1 ? texel : (u32x4)more;
}

INLINE u32x4 sample_level(struct lookup lookup, u32 index) {
    struct level level = level_of(lookup.image, index);
    enum filter filter = lookup.image->sampler.filter;
    struct footprint footprint = footprint_of(lookup, level, filter);
    u32 corners = filter == LINEAR ? 1 << axes(lookup.geometry) : 1;
    u32x4 sum = 0;
#pragma nounroll
    for (u32 corner = 0; corner < corners; corner++) {
        s32x3 step = {corner & 1, corner >> 1 & 1, corner >> 2};
        f32x3 shares = step != 0 ? footprint.weight : 1 - footprint.weight;
        float weight = shares.x * shares.y * shares.z;
        if (weight != 0)
            sum = blend(sum, tap(lookup, level, footprint.first + step), weight);
    }
    return sum;
}

// The level that a level of detail selects, in fixed point.
INLINE u32 fixed_level(Image image, float detail) {
    auto sampler = &image->sampler;
    detail = clamp_float(detail + sampler->level_bias, sampler->level_range[0], sampler->level_range[1]);
    u32 fixed = __builtin_rintf(clamp_float(detail, 0, last_level(image)) * WHOLE);
    return sampler->level_filter == LINEAR ? fixed : (fixed + WHOLE / 2) & -WHOLE;
}

INLINE u32x4 sample(struct lookup lookup, bool has_detail, float detail) {
    if (!is_bound(lookup.image))
        return 0;
    u32 fixed = has_detail ? fixed_level(lookup.image, detail) : 0;
    float next_weight = fixed % WHOLE * (1.f / WHOLE);
    u32x4 sum = 0;
#pragma nounroll
    for (u32 step = 0; step < (next_weight == 0 ? 1 : 2); step++)
        sum = blend(sum, sample_level(lookup, fixed / WHOLE + step), step ? next_weight : 1 - next_weight);
    return sum;
}

// The level of detail at which the longer of two steps on the screen covers one texel.
INLINE float detail(Image image, enum geometry geometry, f32x3 at, f32x3 along_x, f32x3 along_y) {
    f32x3 steps[] = {along_x, along_y};
    float longest = 0;
    for (int i = 0; i < 2; i++) {
        f32x3 step = steps[i];
        if (geometry == GEOMETRY_cube) {
            f32x3 on_face = to_face(face_of(at), at);
            step = to_face(face_of(at), step);
            step = (step - on_face / on_face.z * step.z) / (2 * on_face.z);
        }
        if (is_normalized(image, geometry))
            step *= __builtin_convertvector(level_of(image, 0).extent, f32x3);
        float square = 0;
        for (int axis = 0; axis < axes(geometry); axis++)
            square += step[axis] * step[axis];
        longest = __builtin_fmaxf(longest, square);
    }
    return 0.5f * __builtin_amdgcn_logf(longest);
}

// One channel of the four texels of a bilinear filter, anticlockwise from the lower left.
INLINE u32x4 gather(struct lookup lookup, u32 channel) {
    if (!is_bound(lookup.image))
        return 0;
    struct level level = level_of(lookup.image, 0);
    s32x3 first = footprint_of(lookup, level, LINEAR).first;
    u32x4 gathered = 0;
#pragma nounroll
    for (u32 corner = 0; corner < 4; corner++) {
        s32x3 step = {corner == 1 || corner == 2, corner < 2, 0};
        gathered = (u32x4){gathered.y, gathered.z, gathered.w, tap(lookup, level, first + step)[channel]};
    }
    return gathered;
}

// Integer coordinates are neither filtered nor addressed. Outside the image, they read as zero.
INLINE u32x4 fetch(Image image, enum geometry geometry, u32 layer, u32x3 at, u32 index) {
    if (index > last_level(image))
        return 0;
    struct level level = level_of(image, index);
    at.y = geometry == GEOMETRY_1d ? 0 : at.y;
    at.z = geometry == GEOMETRY_3d ? at.z : layer;
    bool inside = at.x < level.extent.x && at.y < level.extent.y && at.z < level.extent.z;
    return inside ? read_texel(image, level, at) : 0;
}

#define TRIPLE(type, name) type name##_x, type name##_y, type name##_z
#define VECTOR(type, name) (type){name##_x, name##_y, name##_z}
#define LOOKUP_PARAMS Image image, u32 layer, TRIPLE(float, at), TRIPLE(s32, offset)
#define LOOKUP(G) aim(image, GEOMETRY_##G, layer, VECTOR(f32x3, at), VECTOR(s32x3, offset))

// A sampler is long, and a filter kernel uses it dozens of times.
#define SAMPLING(G)                                                                              \
    [[gnu::noinline]] DEFINE(texture, u32x4, sample_##G, LOOKUP_PARAMS) {                                \
        return sample(LOOKUP(G), false, 0);                                                      \
    }                                                                                            \
    [[gnu::noinline]] DEFINE(texture, u32x4, sample_level_##G, LOOKUP_PARAMS, float level) {             \
        return sample(LOOKUP(G), true, level);                                                   \
    }                                                                                            \
    DEFINE(texture, float, detail_##G, Image image, TRIPLE(float, at), TRIPLE(float, x), TRIPLE(float, y)) { \
        return detail(image, GEOMETRY_##G, VECTOR(f32x3, at), VECTOR(f32x3, x), VECTOR(f32x3, y)); \
    }
#define GATHERING(G)                                                             \
    [[gnu::noinline]] DEFINE(texture, u32x4, gather_##G, LOOKUP_PARAMS, u32 channel) {   \
        return gather(LOOKUP(G), channel);                                       \
    }
#define FETCHING(G)                                                                               \
    DEFINE(texture, u32x4, fetch_##G, Image image, u32 layer, TRIPLE(u32, at), TRIPLE(u32, offset), u32 level) { \
        return fetch(image, GEOMETRY_##G, layer, VECTOR(u32x3, at) + VECTOR(u32x3, offset), level); \
    }

SAMPLING(1d) SAMPLING(2d) SAMPLING(3d) SAMPLING(cube)
GATHERING(2d) GATHERING(cube)
FETCHING(1d) FETCHING(2d) FETCHING(3d)

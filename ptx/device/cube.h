// Between directions and the faces of a cube, as the CUDA Programming Guide lays them out.
#pragma once

#include "image.h"

// Faces are numbered +x, -x, +y, -y, +z, -z.
INLINE u32 face_of(f32x3 direction) {
    f32x3 size = __builtin_elementwise_abs(direction);
    if (size.x > size.y && size.x > size.z)
        return 0 + (direction.x < 0);
    return size.y > size.z ? 2 + (direction.y < 0) : 4 + (direction.z < 0);
}

// Gives the parts along the face's columns, its rows and its outward normal.
INLINE f32x3 to_face(u32 face, f32x3 v) {
    float sign = face & 1 ? -1 : 1;
    return face < 2   ? (f32x3){-sign * v.z, -v.y, sign * v.x}
           : face < 4 ? (f32x3){v.x, sign * v.z, sign * v.y}
                      : (f32x3){sign * v.x, -v.y, sign * v.z};
}

INLINE f32x3 from_face(u32 face, f32x3 v) {
    float sign = face & 1 ? -1 : 1;
    return face < 2   ? (f32x3){sign * v.z, -v.y, -sign * v.x}
           : face < 4 ? (f32x3){v.x, sign * v.z, sign * v.y}
                      : (f32x3){sign * v.x, -v.y, sign * v.z};
}

// Takes a texel that lies just off its face, whose slice is `at.z`, to the next face.
INLINE s32x3 across_edge(s32x3 at, s32 side) {
    // No face has the texel off a corner. The one beside it stands in.
    if ((u32)at.x >= (u32)side)
        at.y = CLAMP_TO(at.y, 0, side - 1);

    // In half texels from the cube's centre, all is whole numbers.
    u32 face = (u32)at.z % 6;
    f32x3 direction = from_face(face, (f32x3){2 * at.x + 1 - side, 2 * at.y + 1 - side, side});
    u32 next = face_of(direction);
    s32x3 there = (__builtin_convertvector(to_face(next, direction), s32x3) + side - 1) / 2;
    return (s32x3){there.x, there.y, at.z - face + next};
}

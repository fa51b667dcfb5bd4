// Matches and reductions across a warp. Each lane has its own member mask, and a wave may hold two
// warps.
#include "lanes.h"

// The active lanes of the warp that hold the same value. It takes one round for each distinct value.
u32 peers(u64 value) EXPORT(warp, peers);
u32 peers(u64 value) {
    Lanes found = 0;
    for (Lanes left = active_lanes(); left;) {
        bool same = value == read_lane64(value, lowest_lane(left));
        Lanes group = ballot(same);
        found = same ? group : found;
        left &= ~group;
    }
    return found >> warp_start();
}

// The value of the lane whose number differs in one bit.
#define ACROSS(value, bit) (u32) __builtin_amdgcn_ds_swizzle(value, (bit) << 10 | (WARP_LANES - 1))

// Whether each warp of the wave is here with all its lanes, or with none.
static bool all_take_part(u32 members) {
    Lanes agreed = ballot(members == WHOLE_WARP);
    if (LANES == WARP_LANES)
        return agreed == WHOLE_WARP;
    u32 lower = agreed, upper = (u64)agreed >> WARP_LANES;
    return agreed == active_lanes() && (!lower || !~lower) && (!upper || !~upper);
}

#define REDUCTION(name, identity, expression)                                         \
    static u32 name(u32 a, u32 b) { return expression; }                              \
    u32 reduce_##name(u32 value, u32 members) EXPORT(warp, name);                     \
    u32 reduce_##name(u32 value, u32 members) {                                       \
        if (all_take_part(members)) {                                                 \
            value = name(value, ACROSS(value, 1));                                    \
            value = name(value, ACROSS(value, 2));                                    \
            value = name(value, ACROSS(value, 4));                                    \
            value = name(value, ACROSS(value, 8));                                    \
            return name(value, ACROSS(value, 16));                                    \
        }                                                                             \
        u32 total = identity;                                                         \
        Lanes in_wave = (Lanes)members << warp_start();                               \
        for (Lanes left = active_lanes(); left; left &= left - 1) {                   \
            u32 lane = lowest_lane(left), term = read_lane(value, lane);              \
            total = in_wave >> lane & 1 ? name(total, term) : total;                  \
        }                                                                             \
        return total;                                                                 \
    }

REDUCTION(add, 0, a + b)
REDUCTION(and, ~0u, a & b)
REDUCTION(or, 0, a | b)
REDUCTION(xor, 0, a ^ b)
REDUCTION(umin, ~0u, a < b ? a : b)
REDUCTION(umax, 0, a > b ? a : b)
REDUCTION(smin, 0x7fffffff, (s32)a < (s32)b ? a : b)
REDUCTION(smax, 0x80000000, (s32)a > (s32)b ? a : b)

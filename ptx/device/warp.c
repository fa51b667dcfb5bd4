// Matches and reductions across a warp. Each lane has its own member mask.
#include "lanes.h"

// The active lanes that hold the same value. It takes one round for each distinct value.
u32 peers(u64 value) EXPORT(warp, peers);
u32 peers(u64 value) {
    u32 found = 0;
    for (u32 left = active_lanes(); left;) {
        bool same = value == read_lane64(value, lowest_lane(left));
        u32 group = ballot(same);
        found = same ? group : found;
        left &= ~group;
    }
    return found;
}

// The value of the lane whose number differs in one bit.
#define ACROSS(value, bit) (u32) __builtin_amdgcn_ds_swizzle(value, (bit) << 10 | (LANES - 1))

#define REDUCTION(name, identity, expression)                                         \
    static u32 name(u32 a, u32 b) { return expression; }                              \
    u32 reduce_##name(u32 value, u32 members) EXPORT(warp, name);                     \
    u32 reduce_##name(u32 value, u32 members) {                                       \
        if (ballot(members == ALL_LANES) == ALL_LANES) {                              \
            value = name(value, ACROSS(value, 1));                                    \
            value = name(value, ACROSS(value, 2));                                    \
            value = name(value, ACROSS(value, 4));                                    \
            value = name(value, ACROSS(value, 8));                                    \
            return name(value, ACROSS(value, 16));                                    \
        }                                                                             \
        u32 total = identity;                                                         \
        for (u32 left = active_lanes(); left; left &= left - 1) {                     \
            u32 lane = lowest_lane(left), term = read_lane(value, lane);              \
            total = members >> lane & 1 ? name(total, term) : total;                  \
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

// Bit manipulation that takes a loop.
#include "device.h"

// The position of the set bit that is `offset` set bits up or down from `base`, counting that one.
u32 fns(u32 mask, u32 base, s32 offset) EXPORT(bits, fns);
u32 fns(u32 mask, u32 base, s32 offset) {
    base &= 31;
    if (offset == 0)
        return mask >> base & 1 ? base : ~0u;

    bool down = offset < 0;
    u32 candidates = down ? __builtin_bitreverse32(mask) >> (31 - base) : mask >> base;
    u32 wanted = down ? -(u32)offset : (u32)offset;
    for (; candidates && wanted > 1; wanted--)
        candidates &= candidates - 1;
    if (!candidates)
        return ~0u;
    u32 distance = __builtin_ctz(candidates);
    return down ? base - distance : base + distance;
}

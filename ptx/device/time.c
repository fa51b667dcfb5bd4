// The device's time, from the real-time counter. The cycle counter wraps within a millisecond.
#include "device.h"

#define LONGEST_SLEEP 1000000

// `tick` is the counter's step in nanoseconds.
u64 nanoseconds(u32 tick) EXPORT(time, nanoseconds);
u64 nanoseconds(u32 tick) { return __builtin_readsteadycounter() * tick; }

void sleep(u32 duration, u32 tick) EXPORT(time, sleep);
void sleep(u32 duration, u32 tick) {
    u32 start = nanoseconds(tick);
    duration = duration < LONGEST_SLEEP ? duration : LONGEST_SLEEP;
    do
        __builtin_amdgcn_s_sleep(1);
    while ((u32)nanoseconds(tick) - start < duration);
}

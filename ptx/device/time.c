// The device's time, from the real-time counter. The cycle counter wraps within a millisecond.
#include "device.h"

#define NANOSECONDS_PER_TICK 10
#define LONGEST_SLEEP 1000000

u64 nanoseconds(void) EXPORT(time, nanoseconds);
u64 nanoseconds(void) { return __builtin_readsteadycounter() * NANOSECONDS_PER_TICK; }

void sleep(u32 duration) EXPORT(time, sleep);
void sleep(u32 duration) {
    u32 start = nanoseconds();
    duration = duration < LONGEST_SLEEP ? duration : LONGEST_SLEEP;
    do
        __builtin_amdgcn_s_sleep(1);
    while ((u32)nanoseconds() - start < duration);
}

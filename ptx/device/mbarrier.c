// What an `mbarrier` object holds. Each change is one addition to its 64 bits.
#include "lanes.h"

// From the low end: the pending count, the expected count, the phase, and the signed count of
// transactions, whose borrow falls off the top.
#define COUNT_MASK 0xfffffu
#define EXPECTED_SHIFT 20
#define PHASE_SHIFT 40
#define TRANSACTIONS_SHIFT 41

u64 initial(u32 count) EXPORT(mbarrier, initial);
u64 initial(u32 count) { return (u64)(count & COUNT_MASK) << EXPECTED_SHIFT | (count & COUNT_MASK); }

u64 change(u32 arrivals, u32 drops, u32 transactions) EXPORT(mbarrier, change);
u64 change(u32 arrivals, u32 drops, u32 transactions) {
    return ((u64)transactions << TRANSACTIONS_SHIFT) - ((u64)drops << EXPECTED_SHIFT) - arrivals;
}

u32 pending(u64 state) EXPORT(mbarrier, pending);
u32 pending(u64 state) { return state & COUNT_MASK; }

u32 phase(u64 state) EXPORT(mbarrier, phase);
u32 phase(u64 state) { return state >> PHASE_SHIFT & 1; }

// Starts the next phase if `added` has completed this one. No thread may arrive in that phase
// before one has seen it start, so the two additions need not be one.
void advance(u64 *object, u64 old, u64 added) EXPORT(mbarrier, advance);
void advance(u64 *object, u64 old, u64 added) {
    u64 state = old + added, flip = 1ul << PHASE_SHIFT;
    if (added && !pending(state) && !(state >> TRANSACTIONS_SHIFT)) {
        u64 refill = state >> EXPECTED_SHIFT & COUNT_MASK;
        __scoped_atomic_fetch_add(object, (phase(state) ? -flip : flip) + refill, __ATOMIC_RELAXED,
                                  __MEMORY_SCOPE_WRKGRP);
    }
    // The other lanes may be about to wait for this.
    reconverge();
}

// Barriers that the hardware lacks: those for some of a block's warps, and those that a warp can
// arrive at without waiting. All active lanes call these together, and the caller adds the fences.
// A wave has one warp here: `choose_warp_layout` sees to that.
#include "lanes.h"
#include "runtime.h"

// PTX's sixteen, and the cluster's.
#define BARRIERS 17

typedef union {
    struct {
        // A bit for each warp that has arrived. All are cleared when the barrier completes.
        u32 arrived;
        u16 votes;
        u16 last_votes;
    };
    u64 bits;
} Barrier;

// `expand_barriers` reserves this much.
typedef __attribute__((address_space(3))) struct {
    u64 barriers[BARRIERS];
    // A bit for each warp that has ended or never existed.
    u32 gone;
} State;
static_assert(sizeof(State) == 144);

static u32 slot(u32 number) {
    number = read_leader(number);
    return number < BARRIERS ? number : 0;
}

static Barrier read(State *state, u32 number) {
    return (Barrier){.bits = read_leader64(LOAD(&state->barriers[number], RELAXED, WRKGRP))};
}

static bool replace(State *state, u32 number, Barrier old, Barrier new) {
    bool done = false;
    if (is_leader())
        done = __scoped_atomic_compare_exchange_n(&state->barriers[number], &old.bits, new.bits,
                                                  false, __ATOMIC_RELAXED, __ATOMIC_RELAXED,
                                                  __MEMORY_SCOPE_WRKGRP);
    return ballot(done);
}

// A count of 0 stands for all threads that have not ended.
static bool is_complete(State *state, Barrier barrier, u32 threads) {
    if (threads)
        return (u32)__builtin_popcount(barrier.arrived) * WARP_LANES >= threads;
    return (barrier.arrived | read_leader(LOAD(&state->gone, RELAXED, WRKGRP))) == ~0u;
}

static Barrier completed(Barrier barrier) { return (Barrier){.last_votes = barrier.votes}; }

// Every thread calls this, and then a hardware barrier.
void begin(State *state, u32 warp, u32 threads) EXPORT(barrier, begin);
void begin(State *state, u32 warp, u32 threads) {
    if (warp == 0) {
#pragma nounroll
        for (u32 number = own_lane(); number < BARRIERS; number += threads)
            state->barriers[number] = 0;
        state->gone = ~1u << (threads - 1) / WARP_LANES;
    }
}

void leave(State *state, u32 warp) EXPORT(barrier, leave);
void leave(State *state, u32 warp) {
    __scoped_atomic_fetch_or(&state->gone, 1u << read_leader(warp), __ATOMIC_RELAXED,
                             __MEMORY_SCOPE_WRKGRP);
}

void arrive(State *state, u32 warp, u32 number, u32 threads, u32 vote) EXPORT(barrier, arrive);
void arrive(State *state, u32 warp, u32 number, u32 threads, u32 vote) {
    u32 votes = __builtin_popcountg(ballot(vote));
    number = slot(number);
    Barrier old, new;
    do {
        new = old = read(state, number);
        new.arrived |= 1u << read_leader(warp);
        new.votes += votes;
        if (is_complete(state, new, read_leader(threads)))
            new = completed(new);
    } while (!replace(state, number, old, new));
}

// Gives the votes of all the warps that arrived.
[[gnu::always_inline]] static u32 await(State *state, u32 warp, u32 number, u32 threads,
                                        bool may_fault) {
    number = slot(number);
    for (u32 turns = 0;; turns = may_fault ? heed_faults(turns) : 0) {
        Barrier barrier = read(state, number);
        if (!(barrier.arrived >> read_leader(warp) & 1))
            return barrier.last_votes;
        // The last warp that was missing may have ended instead.
        if (!read_leader(threads) && is_complete(state, barrier, 0))
            replace(state, number, barrier, completed(barrier));
        else
            __builtin_amdgcn_s_sleep(1);
    }
}

u32 wait(State *state, u32 warp, u32 number, u32 threads) EXPORT(barrier, wait);
u32 wait(State *state, u32 warp, u32 number, u32 threads) {
    return await(state, warp, number, threads, false);
}

// For a kernel in which the missing warp may have faulted. Only those have a runtime block.
u32 wait_or_end(State *state, u32 warp, u32 number, u32 threads) EXPORT(barrier, wait_or_end);
u32 wait_or_end(State *state, u32 warp, u32 number, u32 threads) {
    return await(state, warp, number, threads, true);
}

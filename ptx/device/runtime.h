// The block that the driver shares with kernels. `src/runtime/mod.rs` describes it.
#pragma once

#include "device.h"

#define GLOBAL __attribute__((address_space(1)))

#define LOAD(address, order, scope) \
    __scoped_atomic_load_n(address, __ATOMIC_##order, __MEMORY_SCOPE_##scope)
#define STORE(address, value, order, scope) \
    __scoped_atomic_store_n(address, value, __ATOMIC_##order, __MEMORY_SCOPE_##scope)
#define UPDATE(operation, address, value, order) \
    __scoped_atomic_fetch_##operation(address, value, __ATOMIC_##order, __MEMORY_SCOPE_DEVICE)
#define COMPARE_AND_SWAP(address, expected, value, order)                                 \
    __scoped_atomic_compare_exchange_n(address, expected, value, false, __ATOMIC_##order, \
                                       __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)

enum cause : u64 { TRAP = 1, BREAKPOINT, ASSERTION, BAD_CALL, BAD_FREE, STACK_OVERFLOW };

struct fault_record {
    u64 cause;
    u64 detail;
};

struct ring {
    u64 consumed;
    u64 overflowed;
    u64 words[];
};

struct channel {
    GLOBAL struct ring *ring;
    u64 capacity;
    u64 reserved;
};

struct heap {
    u64 start;
    u64 granules;
    GLOBAL u64 *used;
    GLOBAL u64 *last;
    u64 cursor;
};

struct runtime {
    GLOBAL struct fault_record *fault_record;
    u64 fault;
    struct channel assertions;
    struct channel output;
    struct heap heap;
};

// With default visibility, code finds the address in the GOT, where the link puts it.
[[gnu::visibility("default")]] extern GLOBAL struct runtime runtime __asm__("zluda.runtime");

static inline bool has_faulted() {
    return LOAD(&runtime.fault, RELAXED, DEVICE) != 0;
}

// LLVM takes this to return, which `release_waiters` relies on. It skips inline assembly that no
// lane has reached.
static inline void end_wave() {
    __asm__ volatile("s_endpgm");
}

// The first fault is the one that the host hears of. A hardware trap could abort the process.
static inline void fault(enum cause cause, u64 detail) {
    u64 none = 0;
    GLOBAL struct fault_record *record = runtime.fault_record;
    if (COMPARE_AND_SWAP(&runtime.fault, &none, cause, RELAXED) && record) {
        STORE(&record->detail, detail, RELAXED, SYSTEM);
        STORE(&record->cause, cause, RELEASE, SYSTEM);
    }
    // All lanes must come together here, or those that lost could end the one that won.
    __builtin_amdgcn_wave_barrier();
    end_wave();
}

// Counts a turn of a loop that waits. A look costs a trip to the shared cache, so few turns take one.
static inline u32 heed_faults(u32 turns) {
    if (++turns % 256 == 0 && has_faulted())
        end_wave();
    return turns;
}

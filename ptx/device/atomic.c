// Floating-point addition by compare-and-swap, which is right on every kind of memory.
//
// If all lanes have one address, they add their terms in turn and swap once. LLVM's own
// combining would sum the terms first, which rounds as no order of the additions does.
#include "lanes.h"

typedef __attribute__((address_space(0))) void Generic;

static u32 flushed(u32 bits) { return bits & 0x7f800000 ? bits : bits & 0x80000000; }

// PTX flushes subnormals in global memory, and keeps them in shared.
static u32 sum32(u32 a, u32 b, bool global) {
    if (global)
        a = flushed(a), b = flushed(b);
    u32 sum = __builtin_bit_cast(u32, __builtin_bit_cast(float, a) + __builtin_bit_cast(float, b));
    return global ? flushed(sum) : sum;
}

static u64 sum64(u64 a, u64 b, bool) {
    return __builtin_bit_cast(u64, __builtin_bit_cast(double, a) + __builtin_bit_cast(double, b));
}

#define LOAD(place) __scoped_atomic_load_n(place, __ATOMIC_RELAXED, __MEMORY_SCOPE_SYSTEM)
#define SWAP(place, seen, wanted)                                                                 \
    __scoped_atomic_compare_exchange_n(place, &seen, wanted, false, __ATOMIC_RELAXED,             \
                                       __ATOMIC_RELAXED, __MEMORY_SCOPE_SYSTEM)

static bool is_global(Generic *place) {
    __builtin_assume(!__builtin_amdgcn_is_private(place));
    return !__builtin_amdgcn_is_shared(place);
}

#define TESTED(place) is_global((Generic *)place)
#define KNOWN(place) true
#define GLOBAL __attribute__((address_space(1)))

#define ADD(name, Bits, Place, in_global, sum, read_lane, read_leader)                            \
    Bits name(Place *place, Bits term) EXPORT(atomic, name);                                      \
    Bits name(Place *place, Bits term) {                                                          \
        bool global = in_global(place);                                                           \
        Bits seen = LOAD(place), old = 0;                                                         \
        if (ballot((u64)place != read_leader64((u64)place))) {                                    \
            while (!SWAP(place, seen, sum(seen, term, global))) {                                 \
            }                                                                                     \
            return seen;                                                                          \
        }                                                                                         \
        for (bool done = false; !ballot(done);) {                                                 \
            Bits total = read_leader(seen);                                                       \
            for (Lanes left = active_lanes(); left; left &= left - 1) {                           \
                old = own_lane() == lowest_lane(left) ? total : old;                              \
                total = sum(total, read_lane(term, lowest_lane(left)), global);                   \
            }                                                                                     \
            if (is_leader())                                                                      \
                done = SWAP(place, seen, total);                                                  \
        }                                                                                         \
        return old;                                                                               \
    }

ADD(add_f32, u32, u32, TESTED, sum32, read_lane, read_leader)
ADD(add_f64, u64, u64, TESTED, sum64, read_lane64, read_leader64)
ADD(add_f32_global, u32, GLOBAL u32, KNOWN, sum32, read_lane, read_leader)
ADD(add_f64_global, u64, GLOBAL u64, KNOWN, sum64, read_lane64, read_leader64)

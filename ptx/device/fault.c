// Faults that carry no text, and noticing those of other waves.
#include "runtime.h"

// A look costs a trip to the shared cache, and only has to come in the end.
enum { TURNS_PER_LOOK = 256 };

void raise(enum cause cause, u64 detail) EXPORT(fault, raise);
[[gnu::always_inline]] void raise(enum cause cause, u64 detail) {
    fault(cause, detail);
}

u32 poll(u32 turns) EXPORT(fault, poll);
[[gnu::always_inline]] u32 poll(u32 turns) {
    if (++turns % TURNS_PER_LOOK == 0 && has_faulted())
        end_wave();
    return turns;
}

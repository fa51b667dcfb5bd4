// Faults that carry no text, and noticing those of other waves.
#include "runtime.h"

void raise(enum cause cause, u64 detail) EXPORT(fault, raise);
[[gnu::always_inline]] void raise(enum cause cause, u64 detail) {
    fault(cause, detail);
}

u32 poll(u32 turns) EXPORT(fault, poll);
[[gnu::always_inline]] u32 poll(u32 turns) {
    return heed_faults(turns);
}

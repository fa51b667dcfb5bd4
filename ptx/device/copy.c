// `cp.async` with a source size: no byte past it is read, and the rest become zeros.
#include "device.h"

typedef __attribute__((address_space(3))) u8 Shared;
typedef __attribute__((address_space(1))) const u8 Global;

#define COPY(size)                                                                   \
    void copy##size(Shared *to, Global *from, u32 filled) EXPORT(copy, bytes##size); \
    void copy##size(Shared *to, Global *from, u32 filled) {                          \
        typedef u32 Words __attribute__((vector_size(size), aligned(size)));         \
        Words whole = {};                                                            \
        if (filled >= size)                                                          \
            whole = *(__attribute__((address_space(1))) const Words *)from;          \
        *(__attribute__((address_space(3))) Words *)to = whole;                      \
        if (__builtin_expect(filled % size, 0)) {                                    \
            _Pragma("nounroll") for (u32 at = 0; at < filled % size; at++)           \
                to[at] = from[at];                                                   \
        }                                                                            \
    }

COPY(4)
COPY(8)
COPY(16)

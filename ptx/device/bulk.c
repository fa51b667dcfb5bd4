// Operations on ranges of memory.
#include "device.h"

// `st.bulk`, whose size is a multiple of 8.
void zero_shared(__attribute__((address_space(3))) u64 *words, u32 size) EXPORT(bulk, zero_shared);
void zero_shared(__attribute__((address_space(3))) u64 *words, u32 size) {
    for (u32 i = 0; i < size / 8; i++)
        words[i] = 0;
}

// `cudaGraphSetConditional`. A conditional handle is the address of a word, which the driver reads
// once the kernel has ended.
#include "runtime.h"

void set_conditional(u64 handle, u32 value) EXPORT(graph, set_conditional);
void set_conditional(u64 handle, u32 value) {
    *(volatile GLOBAL u32 *)handle = value;
}

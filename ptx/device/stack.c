// The stack that `alloca` draws on. It grows down from the end of a thread's private memory, to
// meet LLVM's frames, which grow up from the start.
//
// LLVM's own `alloca` will not do. Its stack pointer is the wave's, so one lane's `stackrestore`
// would free the memory of others, and on gfx11 it takes 32 times what is asked for.
#include "runtime.h"

#define PRIVATE __attribute__((address_space(5)))
#define CONSTANT __attribute__((address_space(4)))

// The offset of `private_segment_size` in the dispatch packet.
enum { PRIVATE_SIZE = 24 };

u32 end() EXPORT(stack, end);
u32 end() {
    CONSTANT const char *packet = __builtin_amdgcn_dispatch_ptr();
    return *(CONSTANT const u32 *)(packet + PRIVATE_SIZE);
}

// Returns the new stack pointer.
u32 allocate(u32 pointer, u64 bytes, u32 align) EXPORT(stack, allocate);
[[gnu::noinline]] u32 allocate(u32 pointer, u64 bytes, u32 align) {
    // HIP gives a kernel more than its frames only if the kernel's metadata says that its stack is
    // dynamic. This makes LLVM say so, and never runs.
    if (end() == 0)
        *(volatile char *)__builtin_alloca(bytes) = 0;

    // Lies above the frames of all callers.
    volatile u32 marker = 0;
    u32 floor = (u32)(u64)(PRIVATE volatile u32 *)&marker + sizeof marker;
    u32 lowered = (pointer - (u32)bytes) & -align;
    if (bytes > pointer || lowered < floor)
        fault(STACK_OVERFLOW, bytes);
    return lowered;
}

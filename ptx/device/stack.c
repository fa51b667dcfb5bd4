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
enum { RED_ZONE = 512 };

// The first stack pointer.
u32 end() EXPORT(stack, end);
[[gnu::noinline]] u32 end() {
    CONSTANT const char *packet = __builtin_amdgcn_dispatch_ptr();
    u32 size = *(CONSTANT const u32 *)(packet + PRIVATE_SIZE);
    // HIP gives a kernel more than its frames only if the kernel's metadata says that its stack is
    // dynamic. This makes LLVM say so, and never runs.
    if (size == 0)
        *(volatile char *)__builtin_alloca(packet[0]) = 0;
    return size;
}

void check(u32 pointer) EXPORT(stack, check);
[[gnu::noinline]] void check(u32 pointer) {
    // Lies above the frames of all callers. `llvm.stacksave` gives a 32nd of that on gfx11.
    u32 marker;
    if (pointer < (u32)(u64)(PRIVATE u32 *)&marker + RED_ZONE)
        fault(STACK_OVERFLOW, 0);
}

// Returns the new stack pointer.
u32 allocate(u32 pointer, u64 bytes, u32 align) EXPORT(stack, allocate);
[[gnu::always_inline]] u32 allocate(u32 pointer, u64 bytes, u32 align) {
    u32 lowered = bytes > pointer ? 0 : (pointer - (u32)bytes) & -align;
    check(lowered);
    return lowered;
}

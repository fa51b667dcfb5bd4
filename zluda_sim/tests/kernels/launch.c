// Kernels that show what a launch gave them, and that hold up a stream.

#include "gpu.h"

KERNEL nothing() {}
KERNEL store(GLOBAL u32 *out, u32 value) { *out = value; }
KERNEL sum(GLOBAL u64 *out, u8 a, u64 b, u16 c) { *out = a + b + c; }
__attribute__((amdgpu_flat_work_group_size(1, 64))) KERNEL small_blocks() {}

KERNEL static_lds(u32 index) {
  SHARED volatile u8 bytes[60000];
  bytes[index] = 0;
}

KERNEL block_count(GLOBAL u32 *out) { *out = *(const u32 *)__builtin_amdgcn_implicitarg_ptr(); }
// The same place, but the metadata lists no hidden arguments.
KERNEL unlisted_block_count(GLOBAL u32 *out) { *out = ((const u32 *)__builtin_amdgcn_kernarg_segment_ptr())[2]; }

// A dynamic stack with a fixed frame of over 2,000 bytes. It gives the dispatch packet's size for it.
KERNEL stack_size(GLOBAL u32 *out, u32 count) {
  volatile u8 fixed[2000], dynamic[count];
  fixed[count] = dynamic[0] = 0;
  *out = ((const u32 *)__builtin_amdgcn_dispatch_ptr())[6];
}

KERNEL wait_for(GLOBAL u32 *flag) {
  while (!__atomic_load_n(flag, __ATOMIC_ACQUIRE)) __builtin_amdgcn_s_sleep(1);
}

// Kernels that go wrong, or come close to it.

#include "gpu.h"

KERNEL store(GLOBAL u32 *at) { *at = 1; }
KERNEL load(GLOBAL u32 *out, GLOBAL const u32 *in) { out[THREAD] = in[THREAD]; }
KERNEL store_constant() {
  static const u32 constant = 1;
  GLOBAL u32 *volatile at = (GLOBAL u32 *)&constant;
  *at = 2;
}

KERNEL store_lds(u32 index) {
  SHARED volatile u32 words[16];
  words[index] = 1;
}
KERNEL store_scratch(u32 offset) {
  volatile u32 frame[4] = {};
  asm volatile("scratch_store_b32 off, %0, %1" : : "v"(frame[0]), "s"(offset));
}
static __attribute__((noinline)) u32 depth(u32 n) {
  volatile u32 kept = n;
  return n ? depth(n - 1) + (kept != 0) : 0;
}
KERNEL recurse(GLOBAL u32 *out, u32 n) { *out = depth(n); }

KERNEL unknown_instruction(u32 reached) {
  if (reached) asm volatile("s_sethalt 1");
}
KERNEL unknown_modifier() { asm volatile("v_add_f32 v0, v0, v0 mul:2"); }
KERNEL no_instruction() { asm volatile(".long 0xffffffff"); }
KERNEL unallocated_register() { asm volatile(".long 0x7f900280"); } // v_mov_b32 v200, 0
KERNEL call(void (*function)(void)) { function(); }
KERNEL trap() { __builtin_trap(); }
KERNEL matrix_halves() { asm volatile("v_wmma_i32_16x16x16_iu4 v[8:15], v[0:1], v[0:1], 0" : : : "v15"); }

KERNEL unwritten(GLOBAL u32 *out) {
  SHARED volatile u32 lds;
  volatile u32 scratch;
  asm volatile("v_mov_b32 %0, v30\n v_mov_b32 %1, s60" : "=v"(out[0]), "=v"(out[1]) : : "v30");
  out[2] = lds;
  out[3] = scratch;
}

// The compiler does not see loads in inline assembly, so it adds no wait. `in` is 7 and 9, and so
// are the first two words of LDS.
#define WAIT(name, text)                                                       \
  KERNEL name(GLOBAL u32 *out, GLOBAL const u32 *in) {                         \
    SHARED volatile u32 lds[2];                                                \
    lds[0] = 7, lds[1] = 9;                                                    \
    asm volatile("s_waitcnt vmcnt(0) lgkmcnt(0)\n v_mov_b32 v19, 0\n" text "\n s_waitcnt vmcnt(0) lgkmcnt(0)" \
                 : "=&v"(*out) : "s"(in), "v"(in) : "v19", "v20", "v21", "s20", "s21"); \
  }
#define GLOBAL_LOADS "global_load_b32 v20, v19, %1\n global_load_b32 v21, v19, %1 offset:4\n"
#define LDS_LOADS "ds_load_b32 v20, v19\n ds_load_b32 v21, v19 offset:4\n"
#define SCALAR_LOADS "s_load_b32 s20, %1, 0\n s_load_b32 s21, %1, 4\n"
WAIT(older_global, GLOBAL_LOADS "s_waitcnt vmcnt(1)\n v_mov_b32 %0, v20")
WAIT(older_lds, LDS_LOADS "s_waitcnt lgkmcnt(1)\n v_mov_b32 %0, v20")
WAIT(all_scalar, SCALAR_LOADS "s_waitcnt lgkmcnt(0)\n v_mov_b32 %0, s20")
WAIT(no_wait, GLOBAL_LOADS "v_mov_b32 %0, v20")
WAIT(newer_global, GLOBAL_LOADS "s_waitcnt vmcnt(1)\n v_mov_b32 %0, v21")
WAIT(newer_lds, LDS_LOADS "s_waitcnt lgkmcnt(1)\n v_mov_b32 %0, v21")
WAIT(wrong_counter, LDS_LOADS "s_waitcnt vmcnt(0)\n v_mov_b32 %0, v20")
WAIT(older_scalar, SCALAR_LOADS "s_waitcnt lgkmcnt(1)\n v_mov_b32 %0, s20")
WAIT(half_of_flat, "flat_load_b32 v20, %2\n s_waitcnt vmcnt(0)\n v_mov_b32 %0, v20")
WAIT(after_branch, GLOBAL_LOADS "s_branch 0\n ds_store_b32 v19, v20")

// `promise` tells the compiler that the memory is coarse-grained, so it uses the native atomics.
#define ATOMICS(prefix, promise)                                               \
  KERNEL prefix##_float_add(GLOBAL f32 *at) { promise { __atomic_fetch_add(at, 1.f, __ATOMIC_RELAXED); } } \
  KERNEL prefix##_max(GLOBAL u32 *at) { promise { __atomic_fetch_max(at, THREAD, __ATOMIC_RELAXED); } }    \
  KERNEL prefix##_add(GLOBAL u32 *at) { promise { __atomic_fetch_add(at, 1, __ATOMIC_RELAXED); } }
ATOMICS(native, [[clang::atomic(no_remote_memory, no_fine_grained_memory)]])
ATOMICS(safe, [[clang::atomic(remote_memory, fine_grained_memory)]])

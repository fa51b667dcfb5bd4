// Kernels that go wrong, or come close to it, in ways that only some families can.

#include "gpu.h"

#if RDNA == 0
KERNEL load(GLOBAL u32 *out, GLOBAL const u32 *in) { out[THREAD] = in[THREAD]; }
KERNEL store(GLOBAL u32 *out, u32 value) { *out = value + BLOCK; }
KERNEL unallocated_accumulator() { asm volatile(".long 0xd3d940c8, 0x18000080"); } // v_accvgpr_write_b32 a200, 0

// The compiler does not see accesses in inline assembly, so it adds no wait. `in` is 7 and 9.
#define LOAD "global_load_dword v20, v19, %1\n"
#define STORE "global_store_dword v19, v19, %1 offset:4\n"
#define WAIT(name, accesses)                                                   \
  KERNEL name(GLOBAL u32 *out, GLOBAL u32 *in) {                               \
    asm volatile("v_mov_b32 v19, 0\n" accesses "s_waitcnt vmcnt(1)\n v_mov_b32 %0, v20" \
                 : "=&v"(*out) : "s"(in) : "v19", "v20");                      \
  }
WAIT(store_after_load, LOAD STORE)
WAIT(load_after_store, STORE LOAD)
#endif

#if RDNA == 2
#define STORE(before)                                                          \
  volatile u32 PRIVATE *at = (u32 PRIVATE *)(u32[4]){};                        \
  asm volatile(before : : : "s40", "scc");
#define PRIVATE __attribute__((address_space(5)))
KERNEL other_resource(u32 index) { STORE("s_add_u32 s0, s0, 4"); at[index] = 1; }
KERNEL unscaled_offset(u32 index) { STORE("s_mov_b32 s40, 4\n buffer_store_dword v0, off, s[0:3], s40"); at[index] = 1; }
KERNEL no_flat_scratch(u32 index) {
  STORE("s_setreg_imm32_b32 hwreg(HW_REG_FLAT_SCR_HI), 0");
  u32 *volatile flat = (u32 *)at;
  flat[index] = 1;
}
#endif

#if RDNA == 4
// The compiler does not see loads in inline assembly, so it adds no wait. `in` is 7 and 9.
#define WAIT(name, text)                                                       \
  KERNEL name(GLOBAL u32 *out, GLOBAL const u32 *in) {                         \
    SHARED volatile u32 lds;                                                   \
    lds = 7;                                                                   \
    asm volatile("s_wait_dscnt 0\n v_mov_b32 v19, 0\n s_load_b32 s20, %1, 0\n ds_load_b32 v22, v19\n" \
                 "global_load_b32 v20, v19, %1\n global_load_b32 v21, v19, %1 offset:4\n" text \
                 "\n s_wait_loadcnt_dscnt 0\n s_wait_kmcnt 0"                  \
                 : "=&v"(*out) : "s"(in) : "v19", "v20", "v21", "v22", "s20"); \
  }
WAIT(older_and_lds, "s_wait_loadcnt_dscnt 0x100\n v_and_b32 %0, v20, v22")
WAIT(scalar, "s_wait_kmcnt 0\n v_mov_b32 %0, s20")
WAIT(newer, "s_wait_loadcnt_dscnt 0x100\n v_mov_b32 %0, v21")
WAIT(scalar_by_lds_counter, "s_wait_dscnt 0\n v_mov_b32 %0, s20")
WAIT(lds_by_scalar_counter, "s_wait_kmcnt 0\n v_mov_b32 %0, v22")
WAIT(load_by_store_counter, "s_wait_storecnt_dscnt 0\n v_mov_b32 %0, v20")

KERNEL wait_alone() { asm volatile("s_barrier_wait -1"); }
KERNEL signal_twice() { asm volatile("s_barrier_signal -1\n s_barrier_signal -1"); }

// The second wave signals only once the first has got past its own signal.
KERNEL work_between_halves(GLOBAL u32 *flag) {
  while (THREAD >= 32 && !__atomic_load_n(flag, __ATOMIC_ACQUIRE)) {}
  if (THREAD == 32) __atomic_store_n(flag, 2, __ATOMIC_RELEASE);
  __builtin_amdgcn_s_barrier_signal(-1);
  if (THREAD == 0) __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
  __builtin_amdgcn_s_barrier_wait(-1);
  if (THREAD == 0) __atomic_fetch_add(flag, 5, __ATOMIC_ACQ_REL);
}

#define MAX(name, scope)                                                       \
  KERNEL name(GLOBAL u32 *at) { asm volatile("global_atomic_max_u32 %0, %1, off scope:" scope : : "v"(at), "v"(THREAD)); }
MAX(device_max, "SCOPE_DEV")
MAX(system_max, "SCOPE_SYS")
#endif

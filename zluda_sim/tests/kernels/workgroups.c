// Kernels whose threads work together.

#include "gpu.h"

#define LOAD(pointer) __atomic_load_n(pointer, __ATOMIC_ACQUIRE)

// Each thread writes its six coordinates, four bits each, at its place in the grid.
KERNEL coordinates(GLOBAL u32 *out) {
#define GLOBAL_ID(d) (__builtin_amdgcn_workgroup_id_##d() * __builtin_amdgcn_workgroup_size_##d() + __builtin_amdgcn_workitem_id_##d())
#define BYTE(d) (__builtin_amdgcn_workgroup_id_##d() << 4 | __builtin_amdgcn_workitem_id_##d())
  u32 at = (GLOBAL_ID(z) * __builtin_amdgcn_grid_size_y() + GLOBAL_ID(y)) * __builtin_amdgcn_grid_size_x() + GLOBAL_ID(x);
  out[at] = BYTE(z) << 16 | BYTE(y) << 8 | BYTE(x);
}

// The running sums within each workgroup, in dynamic LDS.
KERNEL scan(GLOBAL u32 *values) {
  extern LDS u32 sums[];
  u32 sum = values[INDEX];
  for (u32 step = 1; step < BLOCK_SIZE; step *= 2) {
    sums[THREAD] = sum;
    BARRIER();
    if (THREAD >= step) sum += sums[THREAD - step];
    BARRIER();
  }
  values[INDEX] = sum;
}

KERNEL histogram(GLOBAL u32 *bins, GLOBAL const u32 *values) {
  SHARED u32 local[16];
  if (THREAD < 16) local[THREAD] = 0;
  BARRIER();
  __atomic_fetch_add(&local[values[INDEX] % 16], 1, __ATOMIC_RELAXED);
  BARRIER();
  if (THREAD < 16) __atomic_fetch_add(&bins[THREAD], local[THREAD], __ATOMIC_RELAXED);
}

// The first two waves swap values, after all others have ended.
KERNEL early_exit(GLOBAL u32 *out) {
  SHARED u32 values[64];
  if (THREAD >= 64) return;
  values[THREAD] = THREAD;
  BARRIER();
  out[THREAD] = values[63 - THREAD];
}

// Each workgroup waits for the one that starts after it.
KERNEL count_down(GLOBAL u32 *counts, u32 last) {
  u32 later = 0;
  while (BLOCK != last && !(later = LOAD(&counts[BLOCK + 1]))) {}
  __atomic_store_n(&counts[BLOCK], later + 1, __ATOMIC_RELEASE);
}

// The rest are racy. One thread of each wave takes part.

KERNEL arrival_order(GLOBAL u32 *log) {
  if (THREAD % 32 == 0) log[1 + __atomic_fetch_add(log, 1, __ATOMIC_RELAXED)] = THREAD / 32;
}

KERNEL unguarded_increment(GLOBAL volatile u32 *counter) {
  if (THREAD % 32 == 0) *counter += 1;
}

// Each wave reads what the one before it wrote.
KERNEL missing_barrier(GLOBAL u32 *out) {
  SHARED volatile u32 values[32];
  u32 wave = THREAD / 32;
  if (THREAD % 32 == 0) out[wave] = values[wave] = wave ? values[wave - 1] + 1 : 1;
}

// The kernels of the throughput benchmark.

#include "../tests/kernels/gpu.h"

// Integer and float arithmetic in a loop, with no memory access.
KERNEL compute(GLOBAL f32 *out, u32 rounds) {
  u32 state = INDEX + 1;
  f32 sum = 0;
  for (u32 round = 0; round < rounds; round++) {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    f32 x = (f32)(state >> 8) * 0x1p-24f;
    sum = __builtin_fmaf(x, x, x < 0.5f ? sum : sum * 0.5f);
  }
  out[INDEX] = sum;
}

// A matrix product in tiles of 16 by 16: LDS and barriers.
KERNEL product(GLOBAL f32 *c, GLOBAL const f32 *a, GLOBAL const f32 *b, u32 n) {
  SHARED f32 left[16][16], right[16][16];
  u32 x = THREAD % 16, y = THREAD / 16;
  u32 row = BLOCK / (n / 16) * 16 + y, column = BLOCK % (n / 16) * 16 + x;
  f32 sum = 0;
  for (u32 tile = 0; tile < n; tile += 16) {
    left[y][x] = a[row * n + tile + x];
    right[y][x] = b[(tile + y) * n + column];
    BARRIER();
    for (u32 k = 0; k < 16; k++) sum = __builtin_fmaf(left[y][k], right[k][x], sum);
    BARRIER();
  }
  c[row * n + column] = sum;
}

// Short waves that do little but access global memory.
KERNEL add(GLOBAL f32 *c, GLOBAL const f32 *a, GLOBAL const f32 *b) { c[INDEX] = a[INDEX] + b[INDEX]; }

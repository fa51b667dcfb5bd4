// Counts random points in a circle, with the Philox generator.
//! launch 2 128
//! out u64[1]
//! u64 81985529216486895
//! i32 16
#include "dialect.h"

INLINE uint4 philox(uint4 x, unsigned low, unsigned high) {
  for (int round = 0; round < 10; round++, low += 0x9e3779b9, high += 0xbb67ae85)
    x = {__umulhi(0xcd9e8d57, x.z) ^ x.y ^ low, 0xcd9e8d57 * x.z, __umulhi(0xd2511f53, x.x) ^ x.w ^ high, 0xd2511f53 * x.x};
  return x;
}

INLINE bool is_inside(unsigned a, unsigned b) {
  float x = (a >> 21) * (1.0f / 2048), y = (b >> 21) * (1.0f / 2048);
  return x * x + y * y < 1;
}

KERNEL monte_carlo(unsigned long long *total, unsigned long long seed, int draws) {
  unsigned thread = blockIdx.x * blockDim.x + threadIdx.x, hits = 0;
  for (unsigned draw = 0; draw < draws; draw++) {
    uint4 bits = philox({draw, thread, 0, 0}, seed, seed >> 32);
    hits += is_inside(bits.x, bits.y) + is_inside(bits.z, bits.w);
  }
  for (int distance = 16; distance > 0; distance /= 2)
    hits += shuffle_xor(hits, distance);
  if (threadIdx.x % 32 == 0)
    atomicAdd(total, (unsigned long long)hits);
}

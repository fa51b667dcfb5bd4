// Prefix sums within each block, with four elements for each thread.
//! launch 4 256
//! in u32[4096] 0 1000
//! out u32[4096]
//! out u32[4]
#include "dialect.h"

INLINE unsigned warp_scan(unsigned x, int lane) {
  for (int distance = 1; distance < 32; distance *= 2) {
    unsigned before = shuffle_up(x, distance);
    if (lane >= distance)
      x += before;
  }
  return x;
}

KERNEL scan(const uint4 *in, uint4 *out, unsigned *block_totals) {
  __shared__ unsigned totals[32];
  int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  uint4 x = in[i];
  x.y += x.x, x.z += x.y, x.w += x.z;
  unsigned inclusive = warp_scan(x.w, lane);
  if (lane == 31)
    totals[warp] = inclusive;
  __syncthreads();
  if (warp == 0)
    totals[lane] = warp_scan(lane < blockDim.x / 32 ? totals[lane] : 0, lane);
  __syncthreads();
  unsigned before = inclusive - x.w + (warp > 0 ? totals[warp - 1] : 0);
  out[i] = {x.x + before, x.y + before, x.z + before, x.w + before};
  if (threadIdx.x == blockDim.x - 1)
    block_totals[blockIdx.x] = x.w + before;
}

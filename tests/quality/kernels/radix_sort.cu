// Sorts each block's keys by four bits at a time, ranking them with ballots.
//! launch 2 256
//! in u32[512] 0 4294967296
//! out u32[512]
//! i32 32
#include "dialect.h"

constexpr int WARPS = 8, DIGITS = 16;

KERNEL __launch_bounds__(256) radix_sort(const unsigned *in, unsigned *out, int bits) {
  __shared__ unsigned keys[WARPS * 32], starts[DIGITS * WARPS];
  int t = threadIdx.x, lane = t % 32, warp = t / 32;
  unsigned key = in[blockIdx.x * blockDim.x + t];
  for (int shift = 0; shift < bits; shift += 4) {
    if (t < DIGITS * WARPS)
      starts[t] = 0;
    __syncthreads();
    unsigned digit = key >> shift & (DIGITS - 1), peers = ~0u;
    for (int bit = 0; bit < 4; bit++) {
      bool set = digit >> bit & 1;
      unsigned votes = warp_ballot(set);
      peers &= set ? votes : ~votes;
    }
    int rank = __popc(peers & ((1u << lane) - 1));
    if (rank == 0)
      starts[digit * WARPS + warp] = __popc(peers);
    __syncthreads();
    if (warp == 0) {
      unsigned counts[4], sum = 0;
      for (int i = 0; i < 4; i++)
        counts[i] = sum, sum += starts[lane * 4 + i];
      unsigned inclusive = sum;
      for (int distance = 1; distance < 32; distance *= 2) {
        unsigned before = shuffle_up(inclusive, distance);
        inclusive += lane >= distance ? before : 0;
      }
      for (int i = 0; i < 4; i++)
        starts[lane * 4 + i] = inclusive - sum + counts[i];
    }
    __syncthreads();
    keys[starts[digit * WARPS + warp] + rank] = key;
    __syncthreads();
    key = keys[t];
  }
  out[blockIdx.x * blockDim.x + t] = key;
}

// What HIP programs take straight from AMD's built-ins.
#pragma once

INLINE unsigned wave_lane() { return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)); }

INLINE unsigned warp_ballot(bool vote) {
#if WAVE_SIZE == 32
  return __builtin_amdgcn_ballot_w32(vote);
#else
  return __builtin_amdgcn_ballot_w64(vote) >> (wave_lane() & 32);
#endif
}

INLINE int dot4(int a, int b, int c) {
#if defined(__GFX11__) || defined(__GFX12__)
  return __builtin_amdgcn_sudot4(true, a, true, b, c, false);
#else
  return __builtin_amdgcn_sdot4(a, b, c, false);
#endif
}

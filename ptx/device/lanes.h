// The lanes of a wave, which has `LANES` of them. The library is compiled once for each width.
//
// A loop over lanes must branch on uniform values only. LLVM is free to let lanes that have parted
// run on apart.
#pragma once
#include "device.h"

#define WARP_LANES 32
#define WHOLE_WARP (~0u)

#if LANES == 32
typedef u32 Lanes;
static inline u32 own_lane(void) { return __builtin_amdgcn_mbcnt_lo(~0u, 0); }
static inline Lanes ballot(bool vote) { return __builtin_amdgcn_ballot_w32(vote); }
#else
typedef u64 Lanes;
static inline u32 own_lane(void) {
    return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0));
}
static inline Lanes ballot(bool vote) { return __builtin_amdgcn_ballot_w64(vote); }
#endif

static inline Lanes active_lanes(void) { return ballot(true); }
static inline u32 lowest_lane(Lanes lanes) { return __builtin_ctzg(lanes); }
static inline bool is_leader(void) { return own_lane() == lowest_lane(active_lanes()); }

// The first lane of the own warp.
static inline u32 warp_start(void) { return own_lane() & (LANES - WARP_LANES); }

// `lane` must be the same in all lanes.
static inline u32 read_lane(u32 value, u32 lane) { return __builtin_amdgcn_readlane(value, lane); }
static inline u64 read_lane64(u64 value, u32 lane) {
    return (u64)read_lane(value >> 32, lane) << 32 | read_lane(value, lane);
}

static inline u32 read_leader(u32 value) { return __builtin_amdgcn_readfirstlane(value); }
static inline u64 read_leader64(u64 value) {
    return (u64)read_leader(value >> 32) << 32 | read_leader(value);
}

// Lanes that took different ways to this place go on from it together.
static inline void reconverge(void) { __builtin_amdgcn_wave_barrier(); }

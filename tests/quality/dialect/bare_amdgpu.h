// The part of bare.h that becomes AMD's machine code.
#pragma once
#include "amdgpu.h"

#define __launch_bounds__(threads) __attribute__((amdgpu_flat_work_group_size(1, threads)))

struct Triple { unsigned x, y, z; };
#define TRIPLE(name) Triple{__builtin_amdgcn_##name##_x(), __builtin_amdgcn_##name##_y(), __builtin_amdgcn_##name##_z()}
#define threadIdx TRIPLE(workitem_id)
#define blockIdx TRIPLE(workgroup_id)
#define blockDim TRIPLE(workgroup_size)
// The hidden arguments start with the number of blocks.
#define gridDim (*(const Triple *)__builtin_amdgcn_implicitarg_ptr())

INLINE void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

template <class T> INLINE T from_lane(T x, unsigned lane) {
  return __builtin_bit_cast(T, __builtin_amdgcn_ds_bpermute(lane * 4, __builtin_bit_cast(int, x)));
}

template <class T> INLINE T shuffle(T x, int lane) { return from_lane(x, (wave_lane() & ~31) + lane); }
template <class T> INLINE T shuffle_xor(T x, int mask) { return from_lane(x, wave_lane() ^ mask); }
template <class T> INLINE T shuffle_up(T x, unsigned by) { return from_lane(x, wave_lane() - (wave_lane() % 32 >= by ? by : 0)); }
template <class T> INLINE T shuffle_down(T x, unsigned by) { return from_lane(x, wave_lane() + (wave_lane() % 32 + by < 32 ? by : 0)); }

INLINE float rsqrtf(float x) { return __builtin_amdgcn_rsqf(x); }
INLINE float native_exp2(float x) { return __builtin_amdgcn_exp2f(x); }
INLINE float native_log2(float x) { return __builtin_amdgcn_logf(x); }
// AMD's unit of angle is the full turn.
INLINE float native_sin(float x) { return __builtin_amdgcn_sinf(x * 0.15915494f); }
INLINE float native_cos(float x) { return __builtin_amdgcn_cosf(x * 0.15915494f); }

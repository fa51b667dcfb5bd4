// The part of bare.h that becomes PTX.
#pragma once
#include <__clang_cuda_builtin_vars.h>

#define __launch_bounds__(threads) __attribute__((launch_bounds(threads)))

#define DEFINE_SHUFFLE(name, mode, clamp)                                                         \
  template <class T> INLINE T name(T x, int selector) {                                           \
    int bits = __builtin_bit_cast(int, x);                                                        \
    return __builtin_bit_cast(T, __nvvm_shfl_sync_##mode##_i32(~0u, bits, selector, clamp));      \
  }

DEFINE_SHUFFLE(shuffle, idx, 31)
DEFINE_SHUFFLE(shuffle_xor, bfly, 31)
DEFINE_SHUFFLE(shuffle_up, up, 0)
DEFINE_SHUFFLE(shuffle_down, down, 31)

INLINE unsigned warp_ballot(bool vote) { return __nvvm_vote_ballot_sync(~0u, vote); }

INLINE int dot4(int a, int b, int c) {
  asm("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(c) : "r"(a), "r"(b));
  return c;
}

INLINE float rsqrtf(float x) { return __nvvm_rsqrt_approx_ftz_f(x); }
INLINE float native_exp2(float x) { return __nvvm_ex2_approx_ftz_f(x); }
INLINE float native_log2(float x) { return __nvvm_lg2_approx_ftz_f(x); }
INLINE float native_sin(float x) { return __nvvm_sin_approx_f(x); }
INLINE float native_cos(float x) { return __nvvm_cos_approx_f(x); }

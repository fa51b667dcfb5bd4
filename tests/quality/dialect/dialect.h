// Lets one source compile as CUDA and as HIP. Kernels use CUDA's names, and these where the two
// languages differ: shuffle, shuffle_xor, shuffle_up, shuffle_down, warp_ballot and dot4. Those work on
// 32 lanes, however wide the wave is.
#pragma once

#if defined(__NVCC__)
#include "nvcc.h"
#elif defined(WITH_HIP_HEADERS)
#include "hip.h"
#else
#include "bare.h"
#endif

#define KERNEL extern "C" __global__ void

#define DEFINE_WARP_REDUCTION(name, expression)                                                   \
  INLINE float name(float a) {                                                                    \
    _Pragma("unroll") for (int distance = 16; distance > 0; distance /= 2) {                      \
      float b = shuffle_xor(a, distance);                                                         \
      a = expression;                                                                             \
    }                                                                                             \
    return a;                                                                                     \
  }

DEFINE_WARP_REDUCTION(warp_sum, a + b)
DEFINE_WARP_REDUCTION(warp_max, fmaxf(a, b))

// Either language on clang's built-ins alone, so that the tests need nothing from NVIDIA or AMD.
// The transcendental functions are the hardware's approximations on both sides.
#pragma once

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define INLINE static __device__ inline __attribute__((always_inline))

struct __align__(8) float2 { float x, y; };
struct __align__(16) float4 { float x, y, z, w; };
struct __align__(16) uint4 { unsigned x, y, z, w; };

#if defined(__HIP__)
#include "bare_amdgpu.h"
#else
#include "bare_nvptx.h"
#endif
#include "half.h"

template <class T> INLINE T min(T a, T b) { return a < b ? a : b; }
template <class T> INLINE T max(T a, T b) { return a > b ? a : b; }
INLINE int __popc(unsigned x) { return __builtin_popcount(x); }
INLINE unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }

INLINE float fabsf(float x) { return __builtin_fabsf(x); }
INLINE float floorf(float x) { return __builtin_floorf(x); }
INLINE float fminf(float a, float b) { return __builtin_fminf(a, b); }
INLINE float fmaxf(float a, float b) { return __builtin_fmaxf(a, b); }
INLINE float sqrtf(float x) { return __builtin_sqrtf(x); }
INLINE double sqrt(double x) { return __builtin_sqrt(x); }
INLINE float expf(float x) { return native_exp2(x * 1.44269504f); }
INLINE float logf(float x) { return native_log2(x) * 0.69314718f; }
INLINE float tanhf(float x) { return 1 - 2 / (expf(2 * x) + 1); }
INLINE void sincosf(float x, float *sine, float *cosine) { *sine = native_sin(x), *cosine = native_cos(x); }

#define DEFINE_ATOMIC(name, operation)                                                            \
  template <class T> INLINE T name(T *place, T x) {                                               \
    return __scoped_atomic_fetch_##operation(place, x, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);  \
  }

DEFINE_ATOMIC(atomicAdd, add)
DEFINE_ATOMIC(atomicMin, min)
DEFINE_ATOMIC(atomicOr, or)

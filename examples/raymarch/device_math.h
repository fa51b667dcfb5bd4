// Vectors, and the parts of CUDA's headers that the kernel needs, on clang's own built-ins.
#pragma once

#include <__clang_cuda_builtin_vars.h>

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __constant__ __attribute__((constant))
#define DEVICE_INLINE __device__ inline __attribute__((always_inline))

using vec3 = float __attribute__((ext_vector_type(3)));

// For tables. clang 22 leaves a vec3's padding out of the initialisers that it writes in PTX.
struct stored_vec3 {
  float x, y, z;

  DEVICE_INLINE operator vec3() const { return {x, y, z}; }
};

template <typename T> DEVICE_INLINE T min(T a, T b) { return __builtin_elementwise_min(a, b); }
template <typename T> DEVICE_INLINE T max(T a, T b) { return __builtin_elementwise_max(a, b); }
template <typename T> DEVICE_INLINE T abs(T a) { return __builtin_elementwise_abs(a); }
template <typename T> DEVICE_INLINE T floor(T a) { return __builtin_elementwise_floor(a); }
template <typename T> DEVICE_INLINE T mix(T a, T b, float share) { return a + (b - a) * share; }

DEVICE_INLINE float saturate(float x) { return min(max(x, 0.0f), 1.0f); }
DEVICE_INLINE float sqrt(float x) { return __nvvm_sqrt_approx_f(x); }
DEVICE_INLINE float exp2(float x) { return __nvvm_ex2_approx_f(x); }
DEVICE_INLINE float pow(float x, float y) { return exp2(y * __nvvm_lg2_approx_f(x)); }
DEVICE_INLINE float divide(float x, float y) { return __nvvm_div_approx_f(x, y); }

// The value that the lane with our index XOR `mask` holds.
DEVICE_INLINE float shuffle_xor(float x, int mask) { return __nvvm_shfl_sync_bfly_f32(~0u, x, mask, 31); }

DEVICE_INLINE float dot(vec3 a, vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
DEVICE_INLINE float length(vec3 a) { return sqrt(dot(a, a)); }
DEVICE_INLINE float largest(vec3 a) { return max(a.x, max(a.y, a.z)); }
DEVICE_INLINE vec3 normalize(vec3 a) { return a * __nvvm_rsqrt_approx_f(dot(a, a)); }
DEVICE_INLINE vec3 cross(vec3 a, vec3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }
DEVICE_INLINE vec3 reflect(vec3 a, vec3 normal) { return a - 2 * dot(a, normal) * normal; }

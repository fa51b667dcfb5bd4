// HIP, with AMD's headers and device library.
#pragma once
#include <hip/hip_runtime.h>

#define INLINE static __device__ __forceinline__

#include "amdgpu.h"
#include "half.h"

// These are cheaper than HIP's `_sync` forms, which check their masks.
template <class T> INLINE T shuffle(T x, int lane) { return __shfl(x, lane, 32); }
template <class T> INLINE T shuffle_xor(T x, int mask) { return __shfl_xor(x, mask, 32); }
template <class T> INLINE T shuffle_up(T x, int by) { return __shfl_up(x, by, 32); }
template <class T> INLINE T shuffle_down(T x, int by) { return __shfl_down(x, by, 32); }

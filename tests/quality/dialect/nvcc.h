// CUDA, with NVIDIA's headers and maths library.
#pragma once
#include <cuda_fp16.h>

#define INLINE static __device__ __forceinline__

template <class T> INLINE T shuffle(T x, int lane) { return __shfl_sync(~0u, x, lane); }
template <class T> INLINE T shuffle_xor(T x, int mask) { return __shfl_xor_sync(~0u, x, mask); }
template <class T> INLINE T shuffle_up(T x, int by) { return __shfl_up_sync(~0u, x, by); }
template <class T> INLINE T shuffle_down(T x, int by) { return __shfl_down_sync(~0u, x, by); }
INLINE unsigned warp_ballot(bool vote) { return __ballot_sync(~0u, vote); }
INLINE int dot4(int a, int b, int c) { return __dp4a(a, b, c); }

// One radix-4 pass of Stockham's FFT, which computes its own twiddle factors.
//! launch 4 256
//! in f32[8192] -1 1
//! out f32[8192]
//! i32 1024
//! i32 64
#include "dialect.h"

INLINE float2 times(float2 a, float2 b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }
INLINE float2 plus(float2 a, float2 b) { return {a.x + b.x, a.y + b.y}; }
INLINE float2 minus(float2 a, float2 b) { return {a.x - b.x, a.y - b.y}; }

KERNEL fft(const float2 *in, float2 *out, int quarter, int span) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, k = i & (span - 1);
  float2 turn;
  sincosf(-1.57079633f * k / span, &turn.y, &turn.x);
  float2 twice = times(turn, turn);
  float2 a = in[i], b = times(in[i + quarter], turn);
  float2 c = times(in[i + 2 * quarter], twice), d = times(in[i + 3 * quarter], times(twice, turn));
  float2 even = plus(a, c), odd = plus(b, d), left = minus(a, c), right = {b.y - d.y, d.x - b.x};
  out += (i - k) * 4 + k;
  out[0] = plus(even, odd), out[span] = plus(left, right);
  out[2 * span] = minus(even, odd), out[3 * span] = minus(left, right);
}

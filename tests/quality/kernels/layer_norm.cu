// Layer normalisation of pairs of halves, with one block for each row.
//! launch 8 128
//! in f16[8192] -2 2
//! in f16[1024] 0.5 1.5
//! in f16[1024] -1 1
//! out f16[8192]
//! i32 512
//! tolerance 2e-3
#include "dialect.h"

KERNEL layer_norm(const half2 *__restrict__ in, const half2 *__restrict__ gain, const half2 *__restrict__ bias,
                  half2 *__restrict__ out, int pairs) {
  __shared__ float2 partial[32];
  int lane = threadIdx.x % 32;
  in += blockIdx.x * pairs, out += blockIdx.x * pairs;
  float sum = 0, squares = 0;
  for (int i = threadIdx.x; i < pairs; i += blockDim.x) {
    float low = __low2float(in[i]), high = __high2float(in[i]);
    sum += low + high, squares += low * low + high * high;
  }
  sum = warp_sum(sum), squares = warp_sum(squares);
  if (lane == 0)
    partial[threadIdx.x / 32] = {sum, squares};
  __syncthreads();
  float2 part = lane < blockDim.x / 32 ? partial[lane] : float2{0, 0};
  float mean = warp_sum(part.x) / (2 * pairs);
  float scale = rsqrtf(warp_sum(part.y) / (2 * pairs) - mean * mean + 1e-5f);
  half2 shift = __floats2half2_rn(-mean, -mean), factor = __floats2half2_rn(scale, scale);
  for (int i = threadIdx.x; i < pairs; i += blockDim.x)
    out[i] = __hfma2(__hmul2(__hadd2(in[i], shift), factor), gain[i], bias[i]);
}

// SHA-256's compression of some blocks for each thread.
//! launch 2 64
//! in u32[4096] 0 4294967296
//! inout u32[1024] 0 4294967296
//! i32 2
#include "dialect.h"

__constant__ unsigned rounds[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

INLINE unsigned rotate(unsigned x, int by) { return x >> by | x << (32 - by); }
INLINE unsigned big_endian(unsigned x) { return x << 24 | (x & 0xff00) << 8 | (x >> 8 & 0xff00) | x >> 24; }

KERNEL sha256(const unsigned *messages, unsigned *states, int blocks) {
  int thread = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned state[8], w[16], v[8];
  for (int i = 0; i < 8; i++)
    state[i] = states[thread * 8 + i];
  for (int block = 0; block < blocks; block++) {
    for (int i = 0; i < 16; i++)
      w[i] = big_endian(messages[(thread * blocks + block) * 16 + i]);
    for (int i = 0; i < 8; i++)
      v[i] = state[i];
#pragma unroll
    for (int i = 0; i < 64; i++) {
      if (i >= 16) {
        unsigned far = w[(i + 1) % 16], near = w[(i + 14) % 16];
        w[i % 16] += (rotate(far, 7) ^ rotate(far, 18) ^ far >> 3) + w[(i + 9) % 16] +
                     (rotate(near, 17) ^ rotate(near, 19) ^ near >> 10);
      }
      unsigned a = v[0], e = v[4];
      unsigned first = v[7] + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & v[5]) ^ (~e & v[6])) + rounds[i] + w[i % 16];
      unsigned second = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & v[1]) ^ (a & v[2]) ^ (v[1] & v[2]));
      v[7] = v[6], v[6] = v[5], v[5] = e, v[4] = v[3] + first;
      v[3] = v[2], v[2] = v[1], v[1] = a, v[0] = first + second;
    }
    for (int i = 0; i < 8; i++)
      state[i] += v[i];
  }
  for (int i = 0; i < 8; i++)
    states[thread * 8 + i] = state[i];
}

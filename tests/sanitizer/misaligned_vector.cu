// A vector load from a row that starts at no multiple of 16 bytes.
#include "planted.h"

__global__ void sum_row(float* out, const float* row) {
  float4 four = reinterpret_cast<const float4*>(row)[threadIdx.x];  // finds: misaligned
  out[threadIdx.x] = four.x + four.y + four.z + four.w;
}

int main() {
  Array<float> rows(256), out(32);
  sum_row<<<1, 32>>>(out, rows + (BUG ? 126 : 128));
  return finish();
}

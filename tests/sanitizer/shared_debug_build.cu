// A transposed index into a tile that is not square, through the generic addresses of `-G`.
// nvcc: -G
#include "planted.h"

__global__ void transpose(int* values) {
  __shared__ int tile[4][16];
  int x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = values[y * 16 + x];
  __syncthreads();
  values[x * 4 + y] = BUG ? tile[x][y] : tile[y][x];  // finds: out-of-bounds
}

int main() {
  Array<int> values(64);
  transpose<<<1, dim3(16, 4)>>>(values);
  return finish();
}

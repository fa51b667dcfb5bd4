// A path out of a function that skips the free.
#include "planted.h"

__global__ void fill(int* out) { out[threadIdx.x] = 1; }

void work(bool in_a_hurry) {
  int* out;
  CUDA(cudaMalloc(&out, 32 * sizeof(int)));  // finds: leak
  fill<<<1, 32>>>(out);
  if (in_a_hurry) return;
  CUDA(cudaFree(out));
}

int main() {
  work(false);
  work(BUG);
  return finish();
}

// A free that comes before the kernel in its stream. The pool still holds the memory.
#include "planted.h"

__global__ void fill(int* out) {
  out[threadIdx.x] = 1;  // finds: use-after-free
}

int main() {
  int* out;
  CUDA(cudaMallocAsync(&out, 32 * sizeof(int), 0));
  if (BUG) CUDA(cudaFreeAsync(out, 0));
  fill<<<1, 32>>>(out);
  if (!BUG) CUDA(cudaFreeAsync(out, 0));
  return finish();
}

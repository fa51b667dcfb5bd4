// A kernel that gets a buffer after its free.
#include "planted.h"

__global__ void copy(int* out, const int* in) {
  out[threadIdx.x] = in[threadIdx.x];  // finds: use-after-free
}

int main() {
  Array<int> out(32);
  int* in;
  CUDA(cudaMalloc(&in, 32 * sizeof(int)));
  CUDA(cudaMemset(in, 0, 32 * sizeof(int)));
  if (BUG) CUDA(cudaFree(in));
  copy<<<1, 32>>>(out, in);
  if (!BUG) CUDA(cudaFree(in));
  return finish();
}

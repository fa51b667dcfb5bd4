// An overrun that stays within the larger block which a pool has used again.
#include "planted.h"

__global__ void count(int* bins, int bin) {
  atomicAdd(&bins[bin], 1);  // finds: out-of-bounds
}

int main() {
  int* bins;
  CUDA(cudaMallocAsync(&bins, 256 * sizeof(int), 0));
  CUDA(cudaFreeAsync(bins, 0));
  CUDA(cudaMallocAsync(&bins, 250 * sizeof(int), 0));
  CUDA(cudaMemsetAsync(bins, 0, 250 * sizeof(int), 0));
  count<<<1, 32>>>(bins, BUG ? 250 : 249);
  CUDA(cudaFreeAsync(bins, 0));
  return finish();
}

// Global memory alone, most of it written by kernels.
// nvcc: -arch=compute_80 -lineinfo -O2
#include "../../nvcc/check.h"

__global__ void count(float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = i % 1000;
}

__global__ void add(float* out, const float* a, const float* b) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = a[i] + b[i];
}

int main() {
  constexpr int COUNT = 1 << 22, STEPS = 30;
  float *x, *sum;
  CUDA(cudaMalloc(&x, COUNT * sizeof(float)));
  CUDA(cudaMalloc(&sum, COUNT * sizeof(float)));
  for (float* values : {x, sum}) count<<<COUNT / 256, 256>>>(values);
  for (int step = 1; step < STEPS; step++) add<<<COUNT / 256, 256>>>(sum, sum, x);

  std::vector<float> host(COUNT);
  CUDA(cudaMemcpy(host.data(), sum, COUNT * sizeof(float), cudaMemcpyDeviceToHost));
  for (int i = 0; i < COUNT; i++) EXPECT(host[i] == i % 1000 * STEPS);
  for (float* values : {x, sum}) CUDA(cudaFree(values));
  return pass();
}

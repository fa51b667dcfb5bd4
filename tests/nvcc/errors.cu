// Mistakes give the runtime's documented codes, and leave the device usable.
#include <cstring>

#include "check.h"

__global__ void store(int* out, int value) { *out = value; }

// Runtime 12 calls an impossible shape an invalid configuration, and 13 an invalid value.
void expect_refused_launch(dim3 grid, dim3 block, size_t shared_bytes, int* out) {
  store<<<grid, block, shared_bytes>>>(out, -1);
  cudaError_t refusal = cudaPeekAtLastError();
  EXPECT(refusal == cudaErrorInvalidConfiguration || refusal == cudaErrorInvalidValue);
  EXPECT_STATUS(cudaGetLastError(), refusal);
  CUDA(cudaGetLastError());
}

int main() {
  int devices;
  cudaDeviceProp properties;
  CUDA(cudaGetDeviceCount(&devices));
  CUDA(cudaGetDeviceProperties(&properties, 0));
  EXPECT(properties.warpSize == 32 && std::strlen(properties.name) > 0);
  DeviceArray<int> out(std::vector<int>{1});

  expect_refused_launch(1, properties.maxThreadsPerBlock + 1, 0, out);
  expect_refused_launch(1, dim3(32, 32, 2), 0, out);
  expect_refused_launch(0, 1, 0, out);
  expect_refused_launch(dim3(1, properties.maxGridSize[1] + 1), 1, 0, out);
  expect_refused_launch(1, 1, properties.sharedMemPerBlockOptin + 1, out);
  expect_equal("out", out.read(), {1});

  void* memory;
  int host = 0;
  EXPECT_STATUS(cudaSetDevice(devices), cudaErrorInvalidDevice);
  EXPECT_STATUS(cudaMalloc(&memory, size_t(1) << 60), cudaErrorMemoryAllocation);
  EXPECT_STATUS(cudaFree(&host), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaMemcpy(nullptr, &host, sizeof host, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaMemcpyToSymbol(host, &host, sizeof host), cudaErrorInvalidSymbol);
  CUDA(cudaMalloc(&memory, 64));
  CUDA(cudaFree(memory));
  EXPECT_STATUS(cudaFree(memory), cudaErrorInvalidValue);

  float milliseconds;
  cudaEvent_t unrecorded;
  CUDA(cudaEventCreate(&unrecorded));
  EXPECT_STATUS(cudaEventElapsedTime(&milliseconds, unrecorded, unrecorded), cudaErrorInvalidResourceHandle);
  EXPECT_STATUS(cudaGetLastError(), cudaErrorInvalidResourceHandle);

  store<<<1, 1>>>(out, 2);
  expect_equal("out", out.read(), {2});
  return pass();
}

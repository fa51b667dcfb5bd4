// A program that holds only NVIDIA machine code gets an error at its launch, and advice.
//
// nvcc: -gencode=arch=compute_80,code=sm_80
// stderr: code=compute_
#include "check.h"

__global__ void store(int* out) { *out = 2; }

int main() {
  DeviceArray<int> out(std::vector<int>{1});
  store<<<1, 1>>>(out);
  EXPECT_STATUS(cudaGetLastError(), cudaErrorNoKernelImageForDevice);
  expect_equal("out", out.read(), {1});
  return pass();
}

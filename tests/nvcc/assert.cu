// A failed assertion prints its message and stops the threads that wait for it. The error stays
// until the device is reset.
// stderr: void hand_over(int *, int): block: [1,0,0], thread: [37,0,0] Assertion `value < limit` failed.
#include <cassert>

#include "check.h"

// In each block, all wait for thread 37.
__global__ void hand_over(int* out, int limit) {
  __shared__ volatile int ready;
  if (threadIdx.x == 0) ready = 0;
  __syncthreads();
  if (threadIdx.x == 37) {
    int value = 10 + blockIdx.x;
    assert(value < limit);
    ready = value;
  }
  __syncwarp();
  while (!ready) {
  }
  if (threadIdx.x == 0) out[blockIdx.x] = ready;
}

void run_well() {
  DeviceArray<int> out(2);
  hand_over<<<2, 96>>>(out, 12);
  expect_equal("out", out.read(), {10, 11});
}

int main() {
  run_well();
  int* out;
  CUDA(cudaMalloc(&out, 2 * sizeof(int)));
  hand_over<<<2, 96>>>(out, 11);
  EXPECT_STATUS(cudaDeviceSynchronize(), cudaErrorAssert);
  EXPECT_STATUS(cudaGetLastError(), cudaErrorAssert);
  EXPECT_STATUS(cudaMalloc(&out, 4), cudaErrorAssert);

  CUDA(cudaDeviceReset());
  cudaGetLastError();
  run_well();
  return pass();
}

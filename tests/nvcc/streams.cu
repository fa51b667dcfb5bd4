// Two streams with pinned memory, asynchronous copies, and an event that orders them.
#include <algorithm>

#include "check.h"

__host__ __device__ unsigned scrambled(unsigned value, int rounds) {
  for (int round = 0; round < rounds; round++) value = (value ^ value >> 15) * 2654435761u + round;
  return value;
}

__global__ void scramble(unsigned* values, int rounds) {
  unsigned& value = values[blockIdx.x * blockDim.x + threadIdx.x];
  value = scrambled(value, rounds);
}

__global__ void subtract(unsigned* from, const unsigned* amounts) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  from[i] -= amounts[i];
}

int main() {
  // The slow stream works far longer, so the fast one reads too early unless it waits.
  const int count = 1 << 15, bytes = count * sizeof(unsigned), slow_rounds = 1000, fast_rounds = 3;
  auto values = random_values<unsigned>(2 * count, 0, 4294967296.0);
  unsigned* pinned;
  CUDA(cudaMallocHost(&pinned, 2 * bytes));
  std::copy(values.begin(), values.end(), pinned);
  DeviceArray<unsigned> slow_values(count), fast_values(count);
  CUDA(cudaDeviceSynchronize());

  cudaStream_t slow, fast;
  cudaEvent_t started, ready;
  CUDA(cudaStreamCreate(&slow));
  CUDA(cudaStreamCreateWithFlags(&fast, cudaStreamNonBlocking));
  CUDA(cudaEventCreate(&started));
  CUDA(cudaEventCreate(&ready));

  CUDA(cudaEventRecord(started, slow));
  CUDA(cudaMemcpyAsync(slow_values, pinned, bytes, cudaMemcpyHostToDevice, slow));
  scramble<<<count / 256, 256, 0, slow>>>(slow_values, slow_rounds);
  CUDA(cudaEventRecord(ready, slow));

  CUDA(cudaMemcpyAsync(fast_values, pinned + count, bytes, cudaMemcpyHostToDevice, fast));
  scramble<<<count / 256, 256, 0, fast>>>(fast_values, fast_rounds);
  CUDA(cudaStreamWaitEvent(fast, ready));
  subtract<<<count / 256, 256, 0, fast>>>(fast_values, slow_values);
  CUDA(cudaMemcpyAsync(pinned, fast_values, bytes, cudaMemcpyDeviceToHost, fast));
  CUDA(cudaGetLastError());
  CUDA(cudaStreamSynchronize(fast));

  std::vector<unsigned> expected(count);
  for (int i = 0; i < count; i++)
    expected[i] = scrambled(values[count + i], fast_rounds) - scrambled(values[i], slow_rounds);
  expect_equal("difference", {pinned, pinned + count}, expected);

  float milliseconds = 0;
  CUDA(cudaEventQuery(ready));
  CUDA(cudaEventElapsedTime(&milliseconds, started, ready));
  EXPECT(milliseconds > 0);

  CUDA(cudaEventDestroy(started));
  CUDA(cudaEventDestroy(ready));
  CUDA(cudaStreamDestroy(slow));
  CUDA(cudaStreamDestroy(fast));
  CUDA(cudaFreeHost(pinned));
  return pass();
}

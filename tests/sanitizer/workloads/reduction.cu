// Reads and writes of shared memory by turns, with a barrier after each step.
// nvcc: -arch=compute_80 -lineinfo -O2
#include <numeric>

#include "../../nvcc/check.h"

constexpr int BLOCK = 256;

__global__ void add_up(unsigned* total, const unsigned* values) {
  __shared__ unsigned sums[BLOCK];
  sums[threadIdx.x] = values[blockIdx.x * BLOCK + threadIdx.x];
  __syncthreads();
  for (int half = BLOCK / 2; half > 0; half /= 2) {
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
    __syncthreads();
  }
  if (threadIdx.x == 0) atomicAdd(total, sums[0]);
}

int main() {
  constexpr unsigned COUNT = 1 << 22, ROUNDS = 6;
  auto values = random_values<unsigned>(COUNT, 0, 100);
  DeviceArray<unsigned> in(values), total(std::vector<unsigned>{0});
  for (unsigned round = 0; round < ROUNDS; round++) add_up<<<COUNT / BLOCK, BLOCK>>>(total, in);
  EXPECT(total.read()[0] == ROUNDS * std::accumulate(values.begin(), values.end(), 0u));
  return pass();
}

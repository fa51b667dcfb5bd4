// Reductions: a tree in dynamic shared memory, and warp shuffles that end in atomics.
#include <algorithm>
#include <climits>
#include <numeric>

#include "check.h"

template <typename In>
__global__ void sum_blocks(const In* values, long long* sums, int count) {
  extern __shared__ long long partial[];
  long long sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    sum += values[i];
  partial[threadIdx.x] = sum;
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}

__global__ void find_extremes(const int* values, int* extremes, int count) {
  int i = min(int(blockIdx.x * blockDim.x + threadIdx.x), count - 1);
  int low = values[i], high = low;
  for (int distance = 16; distance > 0; distance /= 2) {
    low = min(low, __shfl_down_sync(~0u, low, distance));
    high = max(high, __shfl_xor_sync(~0u, high, distance));
  }
  if (threadIdx.x % warpSize == 0) {
    atomicMin(&extremes[0], low);
    atomicMax(&extremes[1], high);
  }
}

int main() {
  const int count = 300007, blocks = 40;
  auto values = random_values<int>(count, -1e9, 2e9);
  DeviceArray<int> device_values(values);

  DeviceArray<long long> partial(blocks), total(1);
  sum_blocks<int><<<blocks, 1024, 1024 * sizeof(long long)>>>(device_values, partial, count);
  sum_blocks<long long><<<1, 64, 64 * sizeof(long long)>>>(partial, total, blocks);
  expect_equal("total", total.read(), {std::accumulate(values.begin(), values.end(), 0LL)});

  DeviceArray<int> extremes(std::vector<int>{INT_MAX, INT_MIN});
  find_extremes<<<blocks_for(count, 128), 128>>>(device_values, extremes, count);
  auto [low, high] = std::minmax_element(values.begin(), values.end());
  expect_equal("extremes", extremes.read(), {*low, *high});
  return pass();
}

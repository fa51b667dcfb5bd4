// A bitonic sort: short strides inside a block's shared memory, long ones by a launch each.
#include <algorithm>

#include "check.h"

constexpr unsigned kBlock = 512;

// Orders element `i` and its partner. `position` is the element's index in the whole array.
__device__ void order_pair(unsigned* keys, unsigned i, unsigned position, unsigned run, unsigned stride) {
  unsigned partner = i ^ stride;
  if (partner < i) return;
  unsigned a = keys[i], b = keys[partner];
  if ((a > b) == ((position & run) == 0)) {
    keys[i] = b;
    keys[partner] = a;
  }
}

__global__ void merge_far(unsigned* keys, unsigned run, unsigned stride) {
  unsigned i = blockIdx.x * kBlock + threadIdx.x;
  order_pair(keys, i, i, run, stride);
}

__global__ void merge_near(unsigned* keys, unsigned run, unsigned stride) {
  __shared__ unsigned tile[kBlock];
  unsigned position = blockIdx.x * kBlock + threadIdx.x;
  tile[threadIdx.x] = keys[position];
  for (; stride > 0; stride /= 2) {
    __syncthreads();
    order_pair(tile, threadIdx.x, position, run, stride);
  }
  __syncthreads();
  keys[position] = tile[threadIdx.x];
}

int main() {
  const unsigned count = 1 << 15;
  auto keys = random_values<unsigned>(count, 0, 4294967296.0);
  DeviceArray<unsigned> device_keys(keys);
  for (unsigned run = 2; run <= count; run *= 2) {
    unsigned stride = run / 2;
    for (; stride >= kBlock; stride /= 2) merge_far<<<count / kBlock, kBlock>>>(device_keys, run, stride);
    merge_near<<<count / kBlock, kBlock>>>(device_keys, run, stride);
  }

  std::sort(keys.begin(), keys.end());
  expect_equal("keys", device_keys.read(), keys);
  return pass();
}

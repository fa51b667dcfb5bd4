// Stream compaction: votes count the survivors, and a scan by shuffles gives each its place.
#include <algorithm>
#include <iterator>

#include "check.h"

constexpr int kBlock = 256;

__host__ __device__ bool survives(int value) { return value % 3 == 0; }

__device__ int warp_inclusive_sum(int value) {
  for (int distance = 1; distance < 32; distance *= 2) {
    int earlier = __shfl_up_sync(~0u, value, distance);
    if (threadIdx.x % 32 >= distance) value += earlier;
  }
  return value;
}

__global__ void count_survivors(const int* values, int* warp_counts) {
  int i = blockIdx.x * kBlock + threadIdx.x;
  unsigned votes = __ballot_sync(~0u, survives(values[i]));
  if (i % 32 == 0) warp_counts[i / 32] = __popc(votes);
}

// One block turns up to 1,024 counts into the sums of those before them.
__global__ void exclusive_sum(int* counts, int* total) {
  __shared__ int warp_sums[32];
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  int own = counts[threadIdx.x], sum = warp_inclusive_sum(own);
  if (lane == 31) warp_sums[warp] = sum;
  __syncthreads();
  int through_warp = warp_inclusive_sum(lane < blockDim.x / 32 ? warp_sums[lane] : 0);
  sum += __shfl_sync(~0u, through_warp, warp) - warp_sums[warp];
  counts[threadIdx.x] = sum - own;
  if (threadIdx.x == blockDim.x - 1) *total = sum;
}

__global__ void place_survivors(const int* values, const int* warp_starts, int* packed) {
  int i = blockIdx.x * kBlock + threadIdx.x;
  bool keep = survives(values[i]);
  if (!__any_sync(~0u, keep)) return;
  unsigned earlier = __ballot_sync(~0u, keep) & ((1u << i % 32) - 1);
  if (keep) packed[warp_starts[i / 32] + __popc(earlier)] = values[i];
}

int main() {
  const int warps = 992, count = 32 * warps;
  auto values = random_values<int>(count, -1e6, 1e6);
  std::fill_n(values.begin() + 64, 100, 1);  // Whole warps with no survivor.
  std::vector<int> expected;
  std::copy_if(values.begin(), values.end(), std::back_inserter(expected), survives);

  DeviceArray<int> device_values(values), counts(warps), total(1), packed(expected.size());
  count_survivors<<<count / kBlock, kBlock>>>(device_values, counts);
  exclusive_sum<<<1, warps>>>(counts, total);
  expect_equal("total", total.read(), {int(expected.size())});
  place_survivors<<<count / kBlock, kBlock>>>(device_values, counts, packed);
  expect_equal("packed", packed.read(), expected);
  return pass();
}

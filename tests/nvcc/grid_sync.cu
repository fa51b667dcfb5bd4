// Values travel round a ring of blocks, one step between each two barriers of the whole grid.
#include <cooperative_groups.h>

#include "check.h"

constexpr int THREADS = 64, STEPS = 6;

__global__ void rotate(int* here, int* there) {
  auto grid = cooperative_groups::this_grid();
  int me = grid.thread_rank(), count = grid.size();
  for (int step = 0; step < STEPS; step++) {
    there[me] = here[(me + THREADS + 1) % count] + 1;
    grid.sync();
    int* other = here;
    here = there;
    there = other;
  }
}

int main() {
  int blocks;
  CUDA(cudaDeviceGetAttribute(&blocks, cudaDevAttrMultiProcessorCount, 0));
  int count = blocks * THREADS;
  std::vector<int> start = random_values<int>(count, 0, 1000), expected(count);
  DeviceArray<int> first(start), second(count);
  int *here = first, *there = second;

  void* arguments[] = {&here, &there};
  CUDA(cudaLaunchCooperativeKernel(rotate, blocks, THREADS, arguments));
  cudaLaunchAttribute cooperative = {cudaLaunchAttributeCooperative};
  cooperative.val.cooperative = 1;
  cudaLaunchConfig_t config = {dim3(blocks), dim3(THREADS), 0, nullptr, &cooperative, 1};
  CUDA(cudaLaunchKernelEx(&config, rotate, here, there));

  for (int i = 0; i < count; i++) expected[i] = start[(i + 2 * STEPS * (THREADS + 1)) % count] + 2 * STEPS;
  expect_equal("ring", first.read(), expected);
  return pass();
}

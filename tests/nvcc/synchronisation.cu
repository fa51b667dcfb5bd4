// Cooperative groups, libcu++'s barriers, pipelines and atomics, and locks within a warp.
// nvcc: -arch=compute_80 -diag-suppress 20054
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda/semaphore>
#include <numeric>

#include "check.h"
#include "lockstep.h"

namespace cg = cooperative_groups;

template <unsigned Size>
__global__ void tile_sums(const int* values, int* sums) {
  auto tile = cg::tiled_partition<Size>(cg::this_thread_block());
  sums[threadIdx.x] = cg::reduce(tile, values[threadIdx.x], cg::plus<int>());
}

template <unsigned Size>
void check_tiles(const std::vector<int>& values) {
  DeviceArray<int> in(values), out(kThreads);
  tile_sums<Size><<<1, kThreads>>>(in, out);
  std::vector<int> sums(kThreads);
  for (int i = 0; i < kThreads; i++) {
    auto first = values.begin() + i / Size * Size;
    sums[i] = std::accumulate(first, first + Size, 0);
  }
  expect_equal("tile sums", out.read(), sums);
}

__global__ void labelled_scans(const int* values, int* scans) {
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  int value = values[threadIdx.x];
  scans[threadIdx.x] = cg::inclusive_scan(cg::labeled_partition(warp, value % 3), value);
}

// Each round passes the values on by one thread.
__global__ void rotate(int* values, int rounds) {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ int cells[kThreads];
  if (threadIdx.x == 0) init(&barrier, kThreads);
  __syncthreads();
  int value = values[threadIdx.x];
  for (int round = 0; round < rounds; round++) {
    cells[threadIdx.x] = value;
    barrier.arrive_and_wait();
    value = cells[(threadIdx.x + 1) % kThreads];
    barrier.wait(barrier.arrive());
  }
  values[threadIdx.x] = value;
}

// Even threads fetch tiles, and odd threads of the same warps add them up.
__global__ void pipelined_sums(const int* values, int tiles, int* sums) {
  constexpr int kStages = 2, kWidth = kThreads / 2;
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, kStages> state;
  __shared__ int staged[kStages][kWidth];
  bool produces = threadIdx.x % 2 == 0;
  auto role = produces ? cuda::pipeline_role::producer : cuda::pipeline_role::consumer;
  auto pipeline = cuda::make_pipeline(cg::this_thread_block(), &state, role);
  int column = threadIdx.x / 2, sum = 0;
  for (int tile = 0; tile < tiles; tile++) {
    int* cell = &staged[tile % kStages][column];
    if (produces) {
      pipeline.producer_acquire();
      cuda::memcpy_async(cell, &values[tile * kWidth + column], sizeof(int), pipeline);
      pipeline.producer_commit();
    } else {
      pipeline.consumer_wait();
      sum += *cell;
      pipeline.consumer_release();
    }
  }
  if (!produces) sums[column] = sum;
}

__device__ cuda::binary_semaphore<cuda::thread_scope_device> semaphore{1};
__device__ cuda::atomic<int, cuda::thread_scope_device> flag;

__global__ void count_under_library_locks(int* counters) {
  semaphore.acquire();
  counters[0]++;
  semaphore.release();

  for (int free = 0; !flag.compare_exchange_weak(free, 1, cuda::memory_order_acquire);) free = 0;
  counters[1]++;
  flag.store(0, cuda::memory_order_release);

  cuda::atomic_ref<int, cuda::thread_scope_system>(counters[2]).fetch_max(threadIdx.x);
}

int main() {
  check_lockstep_idioms();
  auto values = random_values<int>(kThreads, 0, 1000);
  check_tiles<4>(values);
  check_tiles<32>(values);
  check_tiles<64>(values);

  DeviceArray<int> in(values), scans(kThreads);
  labelled_scans<<<1, kThreads>>>(in, scans);
  std::vector<int> expected(kThreads);
  for (int i = 0; i < kThreads; i++)
    for (int j = i / 32 * 32; j <= i; j++) expected[i] += values[j] % 3 == values[i] % 3 ? values[j] : 0;
  expect_equal("scans", scans.read(), expected);

  rotate<<<1, kThreads>>>(in, 5);
  for (int i = 0; i < kThreads; i++) expected[i] = values[(i + 5) % kThreads];
  expect_equal("rotated", in.read(), expected);

  const int tiles = 7, width = kThreads / 2;
  auto table = random_values<int>(tiles * width, 0, 1000);
  DeviceArray<int> device_table(table), sums(width);
  pipelined_sums<<<1, kThreads>>>(device_table, tiles, sums);
  expected.assign(width, 0);
  for (int i = 0; i < tiles * width; i++) expected[i % width] += table[i];
  expect_equal("pipelined sums", sums.read(), expected);

  DeviceArray<int> counters(std::vector<int>(3));
  count_under_library_locks<<<2, kThreads>>>(counters);
  expect_equal("counters", counters.read(), {2 * kThreads, 2 * kThreads, kThreads - 1});
  return pass();
}

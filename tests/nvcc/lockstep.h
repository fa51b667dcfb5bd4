// Idioms that need a warp's threads to run apart. A debug build hides each step of them in a call.
#pragma once

#include "check.h"

constexpr int kThreads = 128;

__device__ void lock(int* mutex) {
  while (atomicCAS(mutex, 0, 1) != 0) {
  }
  __threadfence();
}

__device__ void unlock(int* mutex) {
  __threadfence();
  atomicExch(mutex, 0);
}

__global__ void count_under_lock(int* mutex_and_count) {
  lock(mutex_and_count);
  mutex_and_count[1]++;
  unlock(mutex_and_count);
}

__global__ void trade_with_neighbour(int* traded) {
  __shared__ int cells[kThreads];
  int thread = threadIdx.x;
  if (thread % 2) {
    cells[thread] = 3 * thread;
    __syncwarp();
    traded[thread] = __shfl_xor_sync(~0u, cells[thread - 1], 1) + 1;
  } else {
    cells[thread] = -thread;
    __syncwarp();
    traded[thread] = 2 * __shfl_xor_sync(~0u, cells[thread + 1], 1);
  }
}

inline void check_lockstep_idioms() {
  DeviceArray<int> counter(std::vector<int>(2)), traded(kThreads);
  count_under_lock<<<3, kThreads>>>(counter);
  expect_equal("lock and count", counter.read(), {0, 3 * kThreads});

  trade_with_neighbour<<<1, kThreads>>>(traded);
  std::vector<int> expected(kThreads);
  for (int i = 0; i < kThreads; i++) expected[i] = i % 2 ? 3 * i + 1 : -2 * i;
  expect_equal("traded", traded.read(), expected);
}

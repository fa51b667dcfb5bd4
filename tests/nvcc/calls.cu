// Calls that are not inlined: local arrays, struct results, and pointers into every state space.
#include <algorithm>
#include <numeric>

#include "check.h"

constexpr int kBlock = 32, kWindow = 9, kCount = 20 * kBlock;

struct Summary {
  long long sum;
  int divisor;
  unsigned char odd_values;
};

__device__ __noinline__ void insertion_sort(int* values, int count) {
  for (int i = 1; i < count; i++) {
    int value = values[i], j = i;
    for (; j > 0 && values[j - 1] > value; j--) values[j] = values[j - 1];
    values[j] = value;
  }
}

__device__ __noinline__ int common_divisor(int a, int b) {
  while (b != 0) {
    int rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

__device__ __noinline__ Summary summarise(const int* values, int count) {
  Summary summary = {0, 0, 0};
  for (int i = 0; i < count; i++) {
    summary.sum += values[i];
    summary.divisor = common_divisor(summary.divisor, values[i]);
    summary.odd_values += values[i] & 1;
  }
  return summary;
}

// Neighbouring threads look at windows of different lengths, in different state spaces.
__host__ __device__ int window_length(int thread) { return 1 + thread % kWindow; }

__global__ void survey(const int* values, int* medians, Summary* summaries) {
  __shared__ int shared[kBlock][kWindow];
  int local[kWindow];
  int i = blockIdx.x * kBlock + threadIdx.x, length = window_length(i);
  const int* global = values + i * kWindow;
  for (int k = 0; k < length; k++) shared[threadIdx.x][k] = local[k] = global[k];

  insertion_sort(local, length);
  medians[i] = local[length / 2];
  summaries[i] = summarise(i % 4 == 0 ? local : i % 4 == 1 ? shared[threadIdx.x] : global, length);
}

int main() {
  auto values = random_values<int>(kCount * kWindow, 1, 1e7);
  for (size_t i = 0; i < values.size(); i++) values[i] *= 1 + i / kWindow % 100;
  DeviceArray<int> device_values(values), device_medians(kCount);
  DeviceArray<Summary> device_summaries(kCount);
  survey<<<kCount / kBlock, kBlock>>>(device_values, device_medians, device_summaries);
  auto medians = device_medians.read();
  auto summaries = device_summaries.read();

  for (int i = 0; i < kCount; i++) {
    int *first = &values[i * kWindow], *last = first + window_length(i);
    std::sort(first, last);
    EXPECT(medians[i] == first[window_length(i) / 2]);
    EXPECT(summaries[i].sum == std::accumulate(first, last, 0LL));
    EXPECT(summaries[i].divisor == std::accumulate(first, last, 0, std::gcd<int, int>));
    EXPECT(summaries[i].odd_values == std::count_if(first, last, [](int value) { return value % 2; }));
  }
  return pass();
}

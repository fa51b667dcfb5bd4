// Structs passed by value, and `__device__` and `__constant__` variables on both sides of a launch.
#include "check.h"

constexpr int kCount = 200;

// Padding lies after `tag` and `shift`, and the array is indexed at run time.
struct Recipe {
  char tag;
  double scale;
  short shift;
  int offsets[5];
};

struct alignas(16) Limits {
  int low, high;
};

__constant__ int primes[6] = {2, 3, 5, 7, 11, 13};
__constant__ int weights[4];
__device__ int pool[4] = {10, 20, 30, 40};
__device__ int* chosen = &pool[2];
__device__ unsigned visits;
__device__ long long results[kCount];

__host__ __device__ long long cook(int i, const Recipe& recipe, Limits limits, int extra) {
  long long value = (long long)(recipe.scale * i) + recipe.tag + recipe.offsets[i % 5] + extra;
  value *= 1 << recipe.shift;
  return value < limits.low ? limits.low : value > limits.high ? limits.high : value;
}

__global__ void cook_all(bool negate, Recipe recipe, signed char bias, Limits limits) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= kCount) return;
  long long value = cook(i, recipe, limits, primes[i % 6] * weights[i % 4] + *chosen + bias);
  results[i] = negate ? -value : value;
  atomicAdd(&visits, 1);
}

int main() {
  const int host_primes[6] = {2, 3, 5, 7, 11, 13}, host_weights[4] = {4, -3, 2, -1}, replacement = 77;
  const Recipe recipe = {'r', 2.5, 3, {-500, 1, 20, 300, 4000}};
  const Limits limits = {-1000, 36000};
  CUDA(cudaMemcpyToSymbol(weights, host_weights, sizeof host_weights));

  size_t size;
  CUDA(cudaGetSymbolSize(&size, results));
  EXPECT(size == kCount * sizeof(long long));

  for (int pointee : {30, replacement}) {
    cook_all<<<blocks_for(kCount, 64), 64>>>(true, recipe, -9, limits);
    CUDA(cudaGetLastError());
    std::vector<long long> actual(kCount), expected(kCount);
    CUDA(cudaMemcpyFromSymbol(actual.data(), results, size));
    for (int i = 0; i < kCount; i++)
      expected[i] = -cook(i, recipe, limits, host_primes[i % 6] * host_weights[i % 4] + pointee - 9);
    expect_equal("results", actual, expected);
    CUDA(cudaMemcpyToSymbol(pool, &replacement, sizeof(int), 2 * sizeof(int)));
  }

  void* address;
  unsigned host_visits;
  CUDA(cudaGetSymbolAddress(&address, visits));
  CUDA(cudaMemcpy(&host_visits, address, sizeof host_visits, cudaMemcpyDeviceToHost));
  EXPECT(host_visits == 2 * kCount);
  return pass();
}

// Separate compilation: functions, variables of each space and templates, shared among three files.
// nvcc: -rdc=true
// with: separate/values.cu separate/tiles.cu
#include "check.h"
#include "separate/shared.h"

// Each file has its own.
static __device__ int own = 1;
static __device__ __noinline__ int own_function() { return own; }
static __global__ void own_kernel(int* out) { *out = own_function(); }

__global__ void evaluate_all(int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = polynomial(i) + coefficients[i % 3] + *last_entry;
  atomicAdd(&evaluations, 1);
}

// The other file stores, into the static tile and into the dynamic shared memory.
__global__ void reverse(int* out) {
  extern __shared__ int dynamic[];
  fill_tiles(threadIdx.x);
  __syncthreads();
  int mirror = kTile - 1 - threadIdx.x;
  out[threadIdx.x] = tile[mirror] + dynamic[mirror];
}

int main() {
  const int host_coefficients[3] = {5, -2, 3}, count = 128;
  CUDA(cudaMemcpyToSymbol(coefficients, host_coefficients, sizeof host_coefficients));
  DeviceArray<int> values(count);
  evaluate_all<<<count / 64, 64>>>(values);
  std::vector<int> expected(count);
  for (int i = 0; i < count; i++) expected[i] = 5 - 2 * i + 3 * i * i + host_coefficients[i % 3] + 40;
  expect_equal("values", values.read(), expected);
  unsigned host_evaluations;
  CUDA(cudaMemcpyFromSymbol(&host_evaluations, evaluations, sizeof host_evaluations));
  EXPECT(host_evaluations == 1000 + 2 * count);

  DeviceArray<int> reversed(kTile);
  reverse<<<1, kTile, kTile * sizeof(int)>>>(reversed);
  expected.resize(kTile);
  for (int i = 0; i < kTile; i++) expected[i] = 101 * (kTile - 1 - i);
  expect_equal("reversed", reversed.read(), expected);

  DeviceArray<int> owned(2), counts(2);
  own_kernel<<<1, 1>>>(owned);
  launch_other_own_kernel(owned + 1);
  expect_equal("owned", owned.read(), {1, 2});
  next_count<int><<<1, 1>>>(counts);
  launch_next_count(counts + 1);
  expect_equal("counts", counts.read(), {1, 2});
  return pass();
}

// 128-bit integers, whose division nvcc writes as chains that mix borrows and carries.
#include "check.h"

using Wide = unsigned __int128;
constexpr int COUNT = 256, RESULTS = 5;

__host__ __device__ void compute(Wide a, Wide b, Wide* results) {
  results[0] = a / b;
  results[1] = a % b;
  results[2] = __int128(a) / __int128(b);
  results[3] = __int128(a) % __int128(b);
  results[4] = a * b - a;
}

__global__ void kernel(const Wide* a, const Wide* b, Wide* results) {
  compute(a[threadIdx.x], b[threadIdx.x], results + RESULTS * threadIdx.x);
}

int main() {
  std::mt19937_64 generator;
  auto random = [&] {
    Wide high = generator();
    return high << 64 | generator();
  };
  std::vector<Wide> a(COUNT), b(COUNT), expected(COUNT * RESULTS);
  for (int i = 0; i < COUNT; i++) {
    a[i] = random();
    b[i] = random() >> i % 128 | 1;
    compute(a[i], b[i], &expected[RESULTS * i]);
  }
  DeviceArray<Wide> device_a(a), device_b(b), results(expected.size());
  kernel<<<1, COUNT>>>(device_a, device_b, results);
  expect_equal("results", results.read(), expected);
  return pass();
}

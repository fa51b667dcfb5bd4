// The smallest whole CUDA program. `cargo xtask bench startup` times it.
#include "check.h"

__global__ void add(const float* a, const float* b, float* sum, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) sum[i] = a[i] + b[i];
}

int main() {
  const int count = 50000;
  auto a = random_values<float>(count, -1, 1), b = random_values<float>(count, -1, 1);
  DeviceArray<float> device_a(a), device_b(b), sum(count);
  add<<<blocks_for(count, 256), 256>>>(device_a, device_b, sum, count);

  for (int i = 0; i < count; i++) a[i] += b[i];
  expect_equal("sum", sum.read(), a);
  return pass();
}

// A matrix product through tiles in shared memory, on sizes that the tiles do not divide.
#include "check.h"

constexpr int kTile = 16;

__global__ void multiply(const float* a, const float* b, float* c, int rows, int inner, int columns) {
  __shared__ float tile_a[kTile][kTile], tile_b[kTile][kTile];
  int x = threadIdx.x, y = threadIdx.y;
  int row = blockIdx.y * kTile + y, column = blockIdx.x * kTile + x;

  float sum = 0;
  for (int start = 0; start < inner; start += kTile) {
    tile_a[y][x] = row < rows && start + x < inner ? a[row * inner + start + x] : 0;
    tile_b[y][x] = column < columns && start + y < inner ? b[(start + y) * columns + column] : 0;
    __syncthreads();
    for (int k = 0; k < kTile; k++) sum = fmaf(tile_a[y][k], tile_b[k][x], sum);
    __syncthreads();
  }
  if (row < rows && column < columns) c[row * columns + column] = sum;
}

int main() {
  const int rows = 130, inner = 203, columns = 75;
  auto a = random_values<float>(rows * inner, -1, 1), b = random_values<float>(inner * columns, -1, 1);
  DeviceArray<float> device_a(a), device_b(b), product(rows * columns);
  dim3 grid(blocks_for(columns, kTile), blocks_for(rows, kTile));
  multiply<<<grid, dim3(kTile, kTile)>>>(device_a, device_b, product, rows, inner, columns);

  // The same fused operations in the same order give the same bits.
  std::vector<float> expected(rows * columns);
  for (int row = 0; row < rows; row++)
    for (int column = 0; column < columns; column++) {
      float& sum = expected[row * columns + column];
      for (int k = 0; k < inner; k++) sum = std::fma(a[row * inner + k], b[k * columns + column], sum);
    }
  expect_equal("product", product.read(), expected);
  return pass();
}

// Heat flow on a plate: a five-point stencil over tiles with a halo, between two buffers.
#include <utility>

#include "check.h"

constexpr int kWidth = 150, kHeight = 101, kTileX = 32, kTileY = 8;

// Beyond its edges the plate is cold.
__host__ __device__ float at(const float* plate, int x, int y) {
  return x >= 0 && x < kWidth && y >= 0 && y < kHeight ? plate[y * kWidth + x] : 0;
}

// The factors are powers of two, so the result is the same whether or not a compiler fuses them.
__host__ __device__ float relax(float centre, float left, float right, float up, float down) {
  return 0.5f * centre + 0.125f * ((left + right) + (up + down));
}

__global__ void step(const float* __restrict__ before, float* __restrict__ after) {
  __shared__ float tile[kTileY + 2][kTileX + 2];
  int left = blockIdx.x * kTileX, top = blockIdx.y * kTileY;
  for (int y = threadIdx.y; y < kTileY + 2; y += kTileY)
    for (int x = threadIdx.x; x < kTileX + 2; x += kTileX)
      tile[y][x] = at(before, left + x - 1, top + y - 1);
  __syncthreads();

  int x = threadIdx.x, y = threadIdx.y;
  if (left + x < kWidth && top + y < kHeight)
    after[(top + y) * kWidth + left + x] =
        relax(tile[y + 1][x + 1], tile[y + 1][x], tile[y + 1][x + 2], tile[y][x + 1], tile[y + 2][x + 1]);
}

int main() {
  auto plate = random_values<float>(kWidth * kHeight, 1, 100);
  DeviceArray<float> first(plate), second(plate.size());
  DeviceArray<float>*before = &first, *after = &second;
  dim3 grid(blocks_for(kWidth, kTileX), blocks_for(kHeight, kTileY));

  for (int time = 0; time < 25; time++) {
    step<<<grid, dim3(kTileX, kTileY)>>>(*before, *after);
    std::swap(before, after);

    const std::vector<float> copy = plate;
    auto old = [&](int x, int y) { return at(copy.data(), x, y); };
    for (int y = 0; y < kHeight; y++)
      for (int x = 0; x < kWidth; x++)
        plate[y * kWidth + x] = relax(old(x, y), old(x - 1, y), old(x + 1, y), old(x, y - 1), old(x, y + 1));
  }
  expect_equal("plate", before->read(), plate);
  return pass();
}

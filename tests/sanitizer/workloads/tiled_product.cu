// Two reads of shared memory for each multiplication.
// nvcc: -arch=compute_80 -lineinfo -O2
#include "../../nvcc/check.h"

constexpr int SIDE = 768, TILE = 16;

__global__ void multiply(float* c, const float* a, const float* b) {
  __shared__ float left[TILE][TILE], right[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y;
  int row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
  float sum = 0;
  for (int start = 0; start < SIDE; start += TILE) {
    left[y][x] = a[row * SIDE + start + x];
    right[y][x] = b[(start + y) * SIDE + column];
    __syncthreads();
    for (int k = 0; k < TILE; k++) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * SIDE + column] = sum;
}

int main() {
  auto a = random_values<float>(SIDE * SIDE, 0, 1), b = random_values<float>(SIDE * SIDE, 0, 1);
  DeviceArray<float> left(a), right(b), product(SIDE * SIDE);
  multiply<<<dim3(SIDE / TILE, SIDE / TILE), dim3(TILE, TILE)>>>(product, left, right);

  auto c = product.read();
  for (int i = 0; i < SIDE; i++) {
    double sum = 0;
    for (int k = 0; k < SIDE; k++) sum += double(a[i * SIDE + k]) * b[k * SIDE + i];
    expect_near("diagonal", i, c[i * SIDE + i], sum, sum * SIDE * 0x1p-24);
  }
  return pass();
}

// A picture is enlarged through a filtering texture into a surface, then read back as linear memory.
#include <algorithm>

#include "check.h"

constexpr int WIDTH = 13, HEIGHT = 9, SCALE = 4;

__global__ void enlarge(cudaTextureObject_t picture, cudaSurfaceObject_t large) {
  int x = threadIdx.x, y = blockIdx.x;
  float4 colour = tex2D<float4>(picture, (x + 0.5f) / SCALE, (y + 0.5f) / SCALE);
  surf2Dwrite(colour.y, large, x * sizeof(float), y);
}

__global__ void reverse(cudaTextureObject_t values, float* reversed, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) reversed[i] = tex1Dfetch<float>(values, count - 1 - i);
}

// Every weight here is a multiple of 1/8, which the filter holds exactly.
double bilinear(const std::vector<uchar4>& picture, double x, double y) {
  int i = std::floor(x - 0.5), j = std::floor(y - 0.5);
  double a = x - 0.5 - i, b = y - 0.5 - j;
  auto green = [&](int i, int j) {
    return picture[std::clamp(j, 0, HEIGHT - 1) * WIDTH + std::clamp(i, 0, WIDTH - 1)].y / 255.0;
  };
  return (1 - b) * ((1 - a) * green(i, j) + a * green(i + 1, j)) +
         b * ((1 - a) * green(i, j + 1) + a * green(i + 1, j + 1));
}

int main() {
  std::vector<uchar4> picture;
  for (unsigned char green : random_values<unsigned char>(WIDTH * HEIGHT, 0, 256))
    picture.push_back({1, green, 2, 3});

  constexpr int columns = WIDTH * SCALE, rows = HEIGHT * SCALE, count = columns * rows;
  auto bytes = cudaCreateChannelDesc<uchar4>(), floats = cudaCreateChannelDesc<float>();
  cudaArray_t small, large;
  CUDA(cudaMallocArray(&small, &bytes, WIDTH, HEIGHT));
  CUDA(cudaMallocArray(&large, &floats, columns, rows, cudaArraySurfaceLoadStore));
  CUDA(cudaMemcpy2DToArray(small, 0, 0, picture.data(), 4 * WIDTH, 4 * WIDTH, HEIGHT, cudaMemcpyHostToDevice));

  cudaResourceDesc resource = {cudaResourceTypeArray};
  cudaTextureDesc sampler = {{cudaAddressModeClamp, cudaAddressModeClamp}, cudaFilterModeLinear};
  sampler.readMode = cudaReadModeNormalizedFloat;
  cudaTextureObject_t filtered, linear;
  cudaSurfaceObject_t surface;
  resource.res.array.array = small;
  CUDA(cudaCreateTextureObject(&filtered, &resource, &sampler, nullptr));
  resource.res.array.array = large;
  CUDA(cudaCreateSurfaceObject(&surface, &resource));
  enlarge<<<rows, columns>>>(filtered, surface);

  DeviceArray<float> flat(count), reversed(count);
  CUDA(cudaMemcpy2DFromArray(flat, 4 * columns, large, 0, 0, 4 * columns, rows, cudaMemcpyDeviceToDevice));
  resource = {cudaResourceTypeLinear};
  resource.res.linear = {flat, floats, count * sizeof(float)};
  sampler = {};
  CUDA(cudaCreateTextureObject(&linear, &resource, &sampler, nullptr));
  reverse<<<blocks_for(count, 128), 128>>>(linear, reversed, count);

  std::vector<float> result = reversed.read();
  for (int i = 0; i < count; i++) {
    double expected = bilinear(picture, (i % columns + 0.5) / SCALE, (i / columns + 0.5) / SCALE);
    expect_near("pixel", i, result[count - 1 - i], expected, 1e-6);
  }

  CUDA(cudaDestroyTextureObject(filtered));
  CUDA(cudaDestroyTextureObject(linear));
  CUDA(cudaDestroySurfaceObject(surface));
  CUDA(cudaFreeArray(small));
  CUDA(cudaFreeArray(large));
  return pass();
}

// Separate compilation with virtual functions and pointers across files, and with NVIDIA's device
// runtime library, most of which needs NVIDIA's driver.
// nvcc: -rdc=true
// with: separate/shapes.cu
// stderr: a function of NVIDIA's driver, is not supported
#include <string>

#include "check.h"
#include "separate/shapes.h"

struct Square : Shape {
  int side;
  __device__ explicit Square(int side) : side(side) {}
  __device__ int area() const override { return side * side; }
};

__global__ void measure(int* out) {
  int i = threadIdx.x;
  Square square(i);
  Triangle triangle(i, 6);
  out[i] = operations[i % 2](total_area(square, triangle));
}

// The text comes from a table in the library.
__global__ void name_error(cudaError_t error, char* out) {
  const char* name = cudaGetErrorName(error);
  while ((*out++ = *name++)) {
  }
}

__global__ void parent(int* out) { measure<<<1, 1>>>(out); }

int main() {
  constexpr int kCount = 32;
  DeviceArray<int> areas(kCount);
  measure<<<1, kCount>>>(areas);
  std::vector<int> expected(kCount);
  for (int i = 0; i < kCount; i++) expected[i] = (i % 2 ? -1 : 2) * (i * i + 3 * i);
  expect_equal("areas", areas.read(), expected);

  DeviceArray<char> name(64);
  name_error<<<1, 1>>>(cudaErrorInvalidValue, name);
  EXPECT(std::string(name.read().data()) == "cudaErrorInvalidValue");

  parent<<<1, 1>>>(areas);
  EXPECT_STATUS(cudaGetLastError(), cudaErrorNotSupported);
  return pass();
}

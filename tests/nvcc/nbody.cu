// Screened forces between bodies: float4, and what nvcc inlines for division, sqrtf and expf.
#include <cfloat>

#include "check.h"

constexpr int kBlock = 64, kBodies = 384;
constexpr float kSoftening = 0.0625f;

// A body is a position and, in `w`, a mass.
__global__ void accelerate(const float4* bodies, float3* accelerations) {
  __shared__ float4 tile[kBlock];
  int i = blockIdx.x * kBlock + threadIdx.x;
  float4 self = bodies[i];
  float3 sum = {0, 0, 0};
  for (int start = 0; start < kBodies; start += kBlock) {
    tile[threadIdx.x] = bodies[start + threadIdx.x];
    __syncthreads();
    for (float4 other : tile) {
      float x = other.x - self.x, y = other.y - self.y, z = other.z - self.z;
      float squared = x * x + y * y + z * z + kSoftening, distance = sqrtf(squared);
      float pull = other.w * expf(-distance) / (squared * distance);
      sum = {sum.x + pull * x, sum.y + pull * y, sum.z + pull * z};
    }
    __syncthreads();
  }
  accelerations[i] = sum;
}

__global__ void evaluate(const float* a, const float* b, float* quotients, float* roots, float* powers) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  quotients[i] = a[i] / b[i];
  roots[i] = sqrtf(fabsf(a[i]));
  powers[i] = expf(a[i]);
}

void check_forces() {
  auto numbers = random_values<float>(4 * kBodies, 0.5, 2.5);
  DeviceArray<float> bodies(numbers), accelerations(3 * kBodies);
  accelerate<<<kBodies / kBlock, kBlock>>>(reinterpret_cast<float4*>(&bodies[0]),
                                           reinterpret_cast<float3*>(&accelerations[0]));
  auto actual = accelerations.read();

  for (int i = 0; i < kBodies; i++)
    for (int axis = 0; axis < 3; axis++) {
      double sum = 0, magnitude = 0;
      for (int j = 0; j < kBodies; j++) {
        auto gap = [&](int k) { return double(numbers[4 * j + k]) - numbers[4 * i + k]; };
        double distance = std::sqrt(gap(0) * gap(0) + gap(1) * gap(1) + gap(2) * gap(2) + kSoftening);
        double term = numbers[4 * j + 3] * std::exp(-distance) / std::pow(distance, 3) * gap(axis);
        sum += term;
        magnitude += std::fabs(term);
      }
      // Half an ulp for each addition, and 32 for all that goes into a term.
      double tolerance = (kBodies / 2 + 32) * FLT_EPSILON * magnitude;
      expect_near("acceleration", 3 * i + axis, actual[3 * i + axis], sum, tolerance);
    }
}

// CUDA's guide promises correctly rounded division and roots, and expf within 2 ulp.
void check_functions() {
  const int count = 4096;
  auto a = random_values<float>(count, -80, 80), b = random_values<float>(count, -3, 3);
  DeviceArray<float> device_a(a), device_b(b), quotients(count), roots(count), powers(count);
  evaluate<<<count / 128, 128>>>(device_a, device_b, quotients, roots, powers);
  auto quotient = quotients.read(), root = roots.read(), power = powers.read();

  for (int i = 0; i < count; i++) {
    expect_near("quotient", i, quotient[i], a[i] / b[i], 0);
    expect_near("root", i, root[i], std::sqrt(std::fabs(a[i])), 0);
    float rounded = std::exp(double(a[i]));
    expect_near("power", i, power[i], rounded, 2 * (std::nextafter(rounded, INFINITY) - rounded));
  }
}

int main() {
  check_forces();
  check_functions();
  return pass();
}

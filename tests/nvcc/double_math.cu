// Double-precision arithmetic, conversions, and the library functions that nvcc inlines.
#include "check.h"

// The last column is the largest error that CUDA's guide allows, in ulp from the rounded result.
#define FUNCTIONS(X)                                              \
  X(quotient, x / y, x / y, 0)                                    \
  X(root, sqrt(y), std::sqrt(y), 0)                               \
  X(fused, fma(x, y, x), std::fma(x, y, x), 0)                    \
  X(floored, floor(x), std::floor(x), 0)                          \
  X(narrowed, float(x), float(x), 0)                              \
  X(truncated, (long long)(x * 1e12), (long long)(x * 1e12), 0)   \
  X(exponential, exp(x), expl(x), 1)                              \
  X(logarithm, log(y), logl(y), 1)                                \
  X(sine, sin(x), sinl(x), 2)                                     \
  X(far_cosine, cos(x * 0x1p40), cosl(x * 0x1p40), 2)             \
  X(angle, atan2(x, y), atan2l(x, y), 2)                          \
  X(power, pow(y, x), powl(y, x), 2)

#define DEFINE_KERNEL(name, on_device, on_host, ulps)                           \
  __global__ void name(const double* xs, const double* ys, double* results) {   \
    int i = blockIdx.x * blockDim.x + threadIdx.x;                              \
    [[maybe_unused]] double x = xs[i], y = ys[i];                               \
    results[i] = on_device;                                                     \
  }
FUNCTIONS(DEFINE_KERNEL)

using Kernel = void(const double*, const double*, double*);

void check(const char* name, Kernel* kernel, double reference(double, double), int ulps) {
  const int count = 2048;
  auto xs = random_values<double>(count, -30.1, 30.1), ys = random_values<double>(count, 0.001, 50);
  DeviceArray<double> device_xs(xs), device_ys(ys), results(count);
  kernel<<<count / 128, 128>>>(device_xs, device_ys, results);
  auto actual = results.read();
  for (int i = 0; i < count; i++) {
    double expected = reference(xs[i], ys[i]), size = std::fabs(expected);
    expect_near(name, i, actual[i], expected, ulps * (std::nextafter(size, INFINITY) - size));
  }
}

int main() {
#define CHECK(name, on_device, on_host, ulps) \
  check(#name, name, [](double x, double y) -> double { return on_host; }, ulps);
  FUNCTIONS(CHECK)
  return pass();
}

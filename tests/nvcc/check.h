// What the programs in this folder share. Each checks the device against a host computation, and
// prints PASS as its last line only if every comparison held.
#pragma once

#include <cuda_runtime.h>

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#define FAIL(...)                                        \
  do {                                                   \
    std::fprintf(stderr, "%s:%d: ", __FILE__, __LINE__); \
    std::fprintf(stderr, __VA_ARGS__);                   \
    std::fputc('\n', stderr);                            \
    std::exit(1);                                        \
  } while (0)

#define EXPECT(condition)                               \
  do {                                                  \
    if (!(condition)) FAIL("%s is false", #condition);  \
  } while (0)

#define EXPECT_STATUS(call, expected)                                            \
  do {                                                                           \
    cudaError_t status = (call);                                                 \
    if (status != (expected))                                                    \
      FAIL("%s gave %s, not %s", #call, cudaGetErrorName(status), #expected);    \
  } while (0)

#define CUDA(call) EXPECT_STATUS(call, cudaSuccess)

// An array in device memory. It starts as a pattern that no test expects.
template <typename T>
class DeviceArray {
 public:
  explicit DeviceArray(size_t count) : count_(count) {
    CUDA(cudaMalloc(&data_, bytes()));
    CUDA(cudaMemset(data_, 0xa5, bytes()));
  }
  explicit DeviceArray(const std::vector<T>& values) : DeviceArray(values.size()) {
    CUDA(cudaMemcpy(data_, values.data(), bytes(), cudaMemcpyHostToDevice));
  }
  DeviceArray(const DeviceArray&) = delete;
  ~DeviceArray() { CUDA(cudaFree(data_)); }

  operator T*() const { return data_; }

  // Also fails if an earlier launch did.
  std::vector<T> read() const {
    CUDA(cudaGetLastError());
    std::vector<T> values(count_);
    CUDA(cudaMemcpy(values.data(), data_, bytes(), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  size_t bytes() const { return count_ * sizeof(T); }

  T* data_ = nullptr;
  size_t count_;
};

// Values from `low` up to but not including `high`, the same on every run.
template <typename T>
std::vector<T> random_values(size_t count, double low, double high) {
  static std::mt19937 generator;
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(low + (high - low) * (generator() / 4294967296.0));
  return values;
}

inline unsigned blocks_for(size_t count, unsigned block) { return (count + block - 1) / block; }

template <typename T>
void expect_equal(const char* what, const std::vector<T>& actual, const std::vector<T>& expected) {
  EXPECT(actual.size() == expected.size());
  for (size_t i = 0; i < actual.size(); i++)
    if (actual[i] != expected[i])
      FAIL("%s[%zu] is %.21Lg, not %.21Lg", what, i, (long double)actual[i], (long double)expected[i]);
}

// A NaN is near nothing.
inline void expect_near(const char* what, size_t index, long double actual, long double expected,
                        long double tolerance) {
  if (!(std::fabs(actual - expected) <= tolerance))
    FAIL("%s[%zu] is %.18Lg, not within %.3Lg of %.18Lg", what, index, actual, tolerance, expected);
}

inline int pass() {
  CUDA(cudaDeviceSynchronize());
  std::puts("PASS");
  return 0;
}

// What the programs in this folder share. Each is built twice: with BUG true, and repaired.
//
// A comment `finds: KIND` marks each line that the one finding must name. For a race and for some
// barriers those are two lines.
#pragma once

#include <cstdio>
#include <cstdlib>

#define CUDA(call)                                                       \
  do {                                                                   \
    if (cudaError_t status = (call)) {                                   \
      std::fprintf(stderr, "%s: %s\n", #call, cudaGetErrorName(status)); \
      std::exit(2);                                                      \
    }                                                                    \
  } while (0)

// Device memory that is freed at the end of its scope.
template <typename T>
class Array {
 public:
  explicit Array(size_t count, bool zeroed = true) {
    CUDA(cudaMalloc(&data_, count * sizeof(T)));
    if (zeroed) CUDA(cudaMemset(data_, 0, count * sizeof(T)));
  }
  Array(const Array&) = delete;
  ~Array() { CUDA(cudaFree(data_)); }

  operator T*() const { return data_; }

 private:
  T* data_ = nullptr;
};

inline int finish() {
  CUDA(cudaGetLastError());
  CUDA(cudaDeviceSynchronize());
  return 0;
}

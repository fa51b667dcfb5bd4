// Thrust's radix sort, of keys and of pairs, and its merge sort.
// nvcc: -arch=compute_80 -lineinfo -O2
#include <thrust/device_vector.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

#include <algorithm>

#include "../../nvcc/check.h"

struct ByLowBits {
  __host__ __device__ bool operator()(int a, int b) const { return (a & 0xfff) < (b & 0xfff); }
};

std::vector<int> read(const thrust::device_vector<int>& values) {
  std::vector<int> host(values.size());
  thrust::copy(values.begin(), values.end(), host.begin());
  return host;
}

int main() {
  // One size is no multiple of any tile, and the other is within one.
  for (size_t count : {300'001, 777}) {
    const auto values = random_values<int>(count, -1e9, 1e9);
    auto sorted = values, merged = values;
    std::sort(sorted.begin(), sorted.end());
    std::stable_sort(merged.begin(), merged.end(), ByLowBits{});

    thrust::device_vector<int> keys = values, places(count);
    thrust::sort(keys.begin(), keys.end());
    expect_equal("keys", read(keys), sorted);

    keys = values;
    thrust::sequence(places.begin(), places.end());
    thrust::sort_by_key(keys.begin(), keys.end(), places.begin());
    auto order = read(places);
    for (size_t i = 0; i < count; i++) EXPECT(values[order[i]] == sorted[i]);

    keys = values;
    thrust::stable_sort(keys.begin(), keys.end(), ByLowBits{});
    expect_equal("merged", read(keys), merged);
  }
  return pass();
}

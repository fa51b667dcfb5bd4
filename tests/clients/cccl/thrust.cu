// Thrust's algorithms against those of the standard library.
#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/extrema.h>
#include <thrust/partition.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/set_operations.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>
#include <thrust/unique.h>

#include <algorithm>
#include <numeric>

#include "cases.h"

template <typename T>
using Device = thrust::device_vector<T>;

template <typename T>
std::vector<T> read(const Device<T>& device) {
  std::vector<T> values(device.size());
  thrust::copy(device.begin(), device.end(), values.begin());
  return values;
}

std::vector<int> sorted_numbers(int count, int high) {
  auto values = random_values<int>(count, 0, high);
  std::sort(values.begin(), values.end());
  return values;
}

void sort_doubles() {
  auto keys = random_values<double>(kCount, -1e9, 1e9);
  Device<double> device(keys);
  thrust::sort(device.begin(), device.end());
  std::sort(keys.begin(), keys.end());
  expect_equal("keys", read(device), keys);
}

struct ByLastDigits {
  __host__ __device__ bool operator()(int a, int b) const { return a % 1000 < b % 1000; }
};

void stable_sort_by_comparison() {
  auto keys = random_values<int>(kCount, 0, 1e9);
  Device<int> device(keys);
  thrust::stable_sort(device.begin(), device.end(), ByLastDigits{});
  std::stable_sort(keys.begin(), keys.end(), ByLastDigits{});
  expect_equal("keys", read(device), keys);
}

// x -> ax + b, with a and b in the two halves. Composing these is associative but not commutative.
struct Compose {
  __host__ __device__ uint64_t operator()(uint64_t first, uint64_t second) const {
    uint32_t a = first >> 32, b = first, c = second >> 32, d = second;
    return uint64_t(a * c) << 32 | (b * c + d);
  }
};

void scan_in_order() {
  auto maps = random_values<uint64_t>(kCount, 0, 1e19);
  for (auto& map : maps) map |= 1ull << 32;
  Device<uint64_t> device(maps);
  thrust::inclusive_scan(device.begin(), device.end(), device.begin(), Compose{});
  std::partial_sum(maps.begin(), maps.end(), maps.begin(), Compose{});
  expect_equal("maps", read(device), maps);
}

void scan_by_key() {
  auto keys = sorted_numbers(kCount, 41), sums = random_values<int>(kCount, -99, 99);
  Device<int> device_keys(keys), device(sums);
  thrust::inclusive_scan_by_key(device_keys.begin(), device_keys.end(), device.begin(), device.begin());
  for (int i = 1; i < kCount; i++)
    if (keys[i] == keys[i - 1]) sums[i] += sums[i - 1];
  expect_equal("sums", read(device), sums);
}

struct Square {
  __host__ __device__ double operator()(float x) const { return x * x; }
};

void reduce_squares() {
  auto values = whole_numbers<float>(kCount, -999, 999);
  Device<float> device(values);
  double sum = thrust::transform_reduce(device.begin(), device.end(), Square{}, 5.0, cuda::std::plus<>{});
  EXPECT(sum == std::inner_product(values.begin(), values.end(), values.begin(), 5.0));
}

void find_maximum() {
  auto values = random_values<int>(kCount, -9999, 9999);
  Device<int> device(values);
  EXPECT(thrust::max_element(device.begin(), device.end()) - device.begin() ==
         std::max_element(values.begin(), values.end()) - values.begin());
}

void reduce_by_key() {
  auto keys = sorted_numbers(kCount, 777), values = random_values<int>(kCount, -99, 99);
  Device<int> device_keys(keys), device(values), groups(kCount), sums(kCount);
  auto ends = thrust::reduce_by_key(device_keys.begin(), device_keys.end(), device.begin(),
                                    groups.begin(), sums.begin());
  sums.erase(ends.second, sums.end());
  std::vector<int> expected;
  for (int i = 0; i < kCount; i++) {
    if (i == 0 || keys[i] != keys[i - 1]) expected.push_back(0);
    expected.back() += values[i];
  }
  expect_equal("sums", read(sums), expected);
}

void select_odd() {
  std::vector<int> values = random_values<int>(kCount, 0, 1e9), expected;
  Device<int> device(values), odd(kCount);
  odd.erase(thrust::copy_if(device.begin(), device.end(), odd.begin(), IsOdd{}), odd.end());
  std::copy_if(values.begin(), values.end(), std::back_inserter(expected), IsOdd{});
  expect_equal("odd", read(odd), expected);
}

void select_unique() {
  auto values = random_values<int>(kCount, 0, 3);
  Device<int> device(values);
  device.erase(thrust::unique(device.begin(), device.end()), device.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  expect_equal("values", read(device), values);
}

void partition_stably() {
  auto values = random_values<int>(kCount, 0, 1e9);
  Device<int> device(values);
  thrust::stable_partition(device.begin(), device.end(), IsOdd{});
  std::stable_partition(values.begin(), values.end(), IsOdd{});
  expect_equal("values", read(device), values);
}

void intersect() {
  std::vector<int> a = sorted_numbers(kCount, 70000), b = sorted_numbers(30011, 70000), expected;
  Device<int> left(a), right(b), both(kCount);
  both.erase(thrust::set_intersection(left.begin(), left.end(), right.begin(), right.end(), both.begin()),
             both.end());
  std::set_intersection(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(expected));
  expect_equal("both", read(both), expected);
}

void search() {
  auto values = sorted_numbers(kCount, 1e6), wanted = random_values<int>(3001, 0, 1e6);
  Device<int> device(values), places(wanted);
  thrust::lower_bound(device.begin(), device.end(), places.begin(), places.end(), places.begin());
  for (int& key : wanted) key = std::lower_bound(values.begin(), values.end(), key) - values.begin();
  expect_equal("places", read(places), wanted);
}

Cases cases() {
  return {
      {"sort", sort_doubles},
      {"stable_sort", stable_sort_by_comparison},
      {"inclusive_scan", scan_in_order},
      {"inclusive_scan_by_key", scan_by_key},
      {"transform_reduce", reduce_squares},
      {"max_element", find_maximum},
      {"reduce_by_key", reduce_by_key},
      {"copy_if", select_odd},
      {"unique", select_unique},
      {"stable_partition", partition_stably},
      {"set_intersection", intersect},
      {"lower_bound", search},
  };
}

// CUB's algorithms for a device, a block and a warp, against plain loops on the host.
#include <algorithm>
#include <cub/cub.cuh>
#include <numeric>

#include "cases.h"

// Calls an algorithm twice: for the size of its temporary storage, and with that storage.
#define RUN(algorithm, ...)                                 \
  do {                                                      \
    size_t size = 0;                                        \
    CUDA(cub::algorithm(nullptr, size, __VA_ARGS__));       \
    DeviceArray<char> storage(size);                        \
    CUDA(cub::algorithm(raw(storage), size, __VA_ARGS__));  \
  } while (0)

template <typename T>
T* raw(const DeviceArray<T>& array) { return array; }

template <typename T>
std::vector<T> first(const DeviceArray<T>& array, const DeviceArray<int>& count) {
  auto values = array.read();
  values.resize(count.read()[0]);
  return values;
}

// Empty segments, and some for a thread, a warp and a block.
const std::vector<int> kOffsets = {0, 0, 1, 4, 35, 300, 300, 1333, 9001, 30011};
const int kSegments = kOffsets.size() - 1;

void sort_pairs(int count) {
  auto keys = whole_numbers<float>(count, -5000, 5000);
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  DeviceArray<float> keys_in(keys), keys_out(count);
  DeviceArray<int> order_in(order), order_out(count);
  RUN(DeviceRadixSort::SortPairsDescending, raw(keys_in), raw(keys_out), raw(order_in), raw(order_out), count);
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return keys[a] > keys[b]; });
  std::sort(keys.rbegin(), keys.rend());
  expect_equal("keys", keys_out.read(), keys);
  expect_equal("order", order_out.read(), order);
}

void sort_segments() {
  auto keys = random_values<short>(kOffsets.back(), -30000, 30000);
  DeviceArray<short> in(keys), out(keys.size());
  DeviceArray<int> offsets(kOffsets);
  RUN(DeviceSegmentedSort::SortKeys, raw(in), raw(out), keys.size(), kSegments, raw(offsets), raw(offsets) + 1);
  for (int i = 0; i < kSegments; i++) std::sort(keys.begin() + kOffsets[i], keys.begin() + kOffsets[i + 1]);
  expect_equal("keys", out.read(), keys);
}

template <typename T>
void scan() {
  auto values = whole_numbers<T>(kCount, -99, 99);
  DeviceArray<T> in(values), out(kCount);
  RUN(DeviceScan::ExclusiveSum, raw(in), raw(out), kCount);
  std::exclusive_scan(values.begin(), values.end(), values.begin(), T{});
  expect_equal("sums", out.read(), values);
}

void reduce() {
  auto values = whole_numbers<float>(kCount, -99, 99);
  DeviceArray<float> in(values), out(1);
  DeviceArray<int64_t> place(1);
  RUN(DeviceReduce::Sum, raw(in), raw(out), kCount);
  EXPECT(out.read()[0] == std::accumulate(values.begin(), values.end(), 0.0));
  RUN(DeviceReduce::ArgMin, raw(in), raw(out), raw(place), kCount);
  EXPECT(place.read()[0] == std::min_element(values.begin(), values.end()) - values.begin());
}

void reduce_segments() {
  std::vector<int> values = random_values<int>(kOffsets.back(), -999, 999), sums;
  DeviceArray<int> in(values), out(kSegments), offsets(kOffsets);
  RUN(DeviceSegmentedReduce::Sum, raw(in), raw(out), kSegments, raw(offsets), raw(offsets) + 1);
  for (int i = 0; i < kSegments; i++)
    sums.push_back(std::accumulate(values.begin() + kOffsets[i], values.begin() + kOffsets[i + 1], 0));
  expect_equal("sums", out.read(), sums);
}

void select_flagged() {
  std::vector<double> values = random_values<double>(kCount, -1, 1), expected;
  auto flags = random_values<char>(kCount, 0, 2);
  DeviceArray<double> in(values), out(kCount);
  DeviceArray<char> device_flags(flags);
  DeviceArray<int> count(1);
  RUN(DeviceSelect::Flagged, raw(in), raw(device_flags), raw(out), raw(count), kCount);
  for (int i = 0; i < kCount; i++)
    if (flags[i]) expected.push_back(values[i]);
  expect_equal("selected", first(out, count), expected);
}

void encode_runs() {
  std::vector<int> values = random_values<int>(kCount, 0, 1.2), expected;
  DeviceArray<int> in(values), symbols(kCount), lengths(kCount), count(1);
  RUN(DeviceRunLengthEncode::Encode, raw(in), raw(symbols), raw(lengths), raw(count), kCount);
  for (int i = 0; i < kCount; i++) {
    if (i == 0 || values[i] != values[i - 1]) expected.push_back(0);
    expected.back()++;
  }
  expect_equal("lengths", first(lengths, count), expected);
}

void histogram() {
  auto samples = random_values<unsigned char>(kCount, 0, 256);
  std::vector<int> expected(64);
  DeviceArray<unsigned char> in(samples);
  DeviceArray<int> bins(64);
  RUN(DeviceHistogram::HistogramEven, raw(in), raw(bins), 65, 0, 256, kCount);
  for (int sample : samples) expected[sample / 4]++;
  expect_equal("bins", bins.read(), expected);
}

constexpr int kThreads = 96, kItems = 5, kTile = kThreads * kItems, kTiles = 7;

__global__ void sort_and_sum_tiles(int* values) {
  using Load = cub::BlockLoad<int, kThreads, kItems, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Sort = cub::BlockRadixSort<int, kThreads, kItems>;
  using Scan = cub::BlockScan<int, kThreads>;
  __shared__ union {
    Load::TempStorage load;
    Sort::TempStorage sort;
    Scan::TempStorage scan;
  } shared;
  int items[kItems], *tile = values + blockIdx.x * kTile;
  Load(shared.load).Load(tile, items);
  __syncthreads();
  Sort(shared.sort).Sort(items);
  __syncthreads();
  Scan(shared.scan).InclusiveSum(items, items);
  cub::StoreDirectBlocked(threadIdx.x, tile, items);
}

void in_blocks() {
  auto values = random_values<int>(kTiles * kTile, -1e6, 1e6);
  DeviceArray<int> device(values);
  sort_and_sum_tiles<<<kTiles, kThreads>>>(device);
  for (auto tile = values.begin(); tile != values.end(); tile += kTile) {
    std::sort(tile, tile + kTile);
    std::partial_sum(tile, tile + kTile, tile);
  }
  expect_equal("sums", device.read(), values);
}

// Only every other group of lanes takes part.
template <int kLanes>
__global__ void sum_groups(int* values) {
  using Reduce = cub::WarpReduce<int, kLanes>;
  __shared__ typename Reduce::TempStorage shared[kThreads / kLanes];
  int group = threadIdx.x / kLanes, &value = values[blockIdx.x * kThreads + threadIdx.x];
  if (group % 2) return;
  int sum = Reduce(shared[group]).Sum(value);
  if (threadIdx.x % kLanes == 0) value = sum;
}

void in_warps() {
  auto values = random_values<int>(kTiles * kThreads, -1e6, 1e6);
  DeviceArray<int> device(values);
  sum_groups<8><<<kTiles, kThreads>>>(device);
  for (auto group = values.begin(); group != values.end(); group += 16)
    *group = std::accumulate(group, group + 8, 0);
  expect_equal("sums", device.read(), values);
}

Cases cases() {
  return {
      {"DeviceRadixSort", [] { sort_pairs(kCount); }},
      {"DeviceRadixSort-one_tile", [] { sort_pairs(1001); }},
      {"DeviceSegmentedSort", sort_segments},
      {"DeviceScan-float", scan<float>},
      {"DeviceScan-int64", scan<int64_t>},
      {"DeviceReduce", reduce},
      {"DeviceSegmentedReduce", reduce_segments},
      {"DeviceSelect", select_flagged},
      {"DeviceRunLengthEncode", encode_runs},
      {"DeviceHistogram", histogram},
      {"BlockRadixSort-BlockScan", in_blocks},
      {"WarpReduce", in_warps},
  };
}

// CUB's device-wide algorithms. Never run: it only makes nvcc write their PTX.
#include <cuda_fp16.h>

#include <cub/cub.cuh>

struct IsOdd {
  __device__ bool operator()(int value) const { return value & 1; }
};

struct Less {
  __device__ bool operator()(double a, double b) const { return a < b; }
};

void use(void* scratch, size_t& size, int* ints, float* floats, double* doubles, __half* halves,
         unsigned char* bytes, long long* longs, int count) {
  using namespace cub;
  DeviceRadixSort::SortPairs(scratch, size, floats, floats, longs, longs, count);
  DeviceRadixSort::SortKeysDescending(scratch, size, halves, halves, count);
  DeviceSegmentedRadixSort::SortKeys(scratch, size, ints, ints, count, count, ints, ints);
  DeviceMergeSort::SortKeys(scratch, size, doubles, count, Less{});
  DeviceHistogram::HistogramEven(scratch, size, bytes, ints, 257, 0, 256, count);
  DeviceHistogram::HistogramRange(scratch, size, floats, ints, 10, floats, count);
  DeviceReduce::ArgMax(scratch, size, floats, floats, longs, count);
  DeviceSegmentedReduce::Sum(scratch, size, doubles, doubles, count, ints, ints);
  DeviceRunLengthEncode::Encode(scratch, size, bytes, bytes, ints, ints, count);
  DeviceScan::ExclusiveSumByKey(scratch, size, ints, floats, floats, count);
  DevicePartition::If(scratch, size, ints, ints, ints, count, IsOdd{});
  DeviceAdjacentDifference::SubtractLeft(scratch, size, longs, count);
}

// Histograms by atomics in shared and global memory, of counts and of weights.
#include "check.h"

constexpr int kBins = 256;

__global__ void count_bytes(const uchar4* words, int count, unsigned* bins) {
  __shared__ unsigned local[kBins];
  for (int bin = threadIdx.x; bin < kBins; bin += blockDim.x) local[bin] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    uchar4 word = words[i];
    for (unsigned char byte : {word.x, word.y, word.z, word.w}) atomicAdd(&local[byte], 1);
  }
  __syncthreads();
  for (int bin = threadIdx.x; bin < kBins; bin += blockDim.x) atomicAdd(&bins[bin], local[bin]);
}

// The weights are small multiples of 1/4, so their sums are exact in any order.
__host__ __device__ float weight(int index) { return (index % 7) * 0.25f; }

__global__ void weigh_bytes(const unsigned char* bytes, int count, float* bins) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) atomicAdd(&bins[bytes[i]], weight(i));
}

int main() {
  const int count = 200000;
  auto bytes = random_values<unsigned char>(count, 0, kBins);
  for (int i = 0; i < count; i += 3) bytes[i] = 7;  // Many threads meet in one bin.
  DeviceArray<unsigned char> device_bytes(bytes);

  std::vector<unsigned> counts(kBins);
  std::vector<float> weights(kBins);
  DeviceArray<unsigned> device_counts(counts);
  DeviceArray<float> device_weights(weights);
  count_bytes<<<24, 96>>>(reinterpret_cast<uchar4*>(&device_bytes[0]), count / 4, device_counts);
  weigh_bytes<<<blocks_for(count, 256), 256>>>(device_bytes, count, device_weights);

  for (int i = 0; i < count; i++) {
    counts[bytes[i]]++;
    weights[bytes[i]] += weight(i);
  }
  expect_equal("counts", device_counts.read(), counts);
  expect_equal("weights", device_weights.read(), weights);
  return pass();
}

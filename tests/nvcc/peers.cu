// Two devices: a kernel that reads the other's memory, a copy between them, and a reset.
//
// It needs two GPUs that can reach each other, and asks the software GPU for them.
#include <string>

#include "check.h"

__global__ void add(int* sums, const int* terms) { sums[threadIdx.x] += terms[threadIdx.x]; }

int main() {
  const char* chosen = getenv("ZLUDA_SIM_DEVICES");
  std::string gpus = chosen ? chosen : "gfx1100";
  setenv("ZLUDA_SIM_DEVICES", (gpus + "," + gpus).c_str(), 1);
  int can_reach = 0;
  CUDA(cudaDeviceCanAccessPeer(&can_reach, 0, 1));
  EXPECT(can_reach);

  const int count = 256, bytes = count * sizeof(int);
  auto first = random_values<int>(count, 0, 1000), second = random_values<int>(count, 0, 1000);
  int* far;
  CUDA(cudaSetDevice(1));
  CUDA(cudaMalloc(&far, bytes));
  CUDA(cudaMemcpy(far, second.data(), bytes, cudaMemcpyHostToDevice));
  add<<<1, count>>>(far, far);
  cudaEvent_t doubled;
  CUDA(cudaEventCreate(&doubled));
  CUDA(cudaEventRecord(doubled));

  CUDA(cudaSetDevice(0));
  DeviceArray<int> near(first);
  CUDA(cudaDeviceEnablePeerAccess(1, 0));
  EXPECT_STATUS(cudaDeviceEnablePeerAccess(1, 0), cudaErrorPeerAccessAlreadyEnabled);
  EXPECT_STATUS(cudaGetLastError(), cudaErrorPeerAccessAlreadyEnabled);
  CUDA(cudaStreamWaitEvent(0, doubled));
  add<<<1, count>>>(near, far);
  CUDA(cudaMemcpyPeer(far, 1, near, 0, bytes));

  std::vector<int> expected(count), copied(count);
  for (int i = 0; i < count; i++) expected[i] = first[i] + 2 * second[i];
  CUDA(cudaSetDevice(1));
  CUDA(cudaMemcpy(copied.data(), far, bytes, cudaMemcpyDeviceToHost));
  expect_equal("copied", copied, expected);

  CUDA(cudaDeviceReset());
  CUDA(cudaSetDevice(0));
  cudaPointerAttributes attributes;
  CUDA(cudaPointerGetAttributes(&attributes, far));
  EXPECT(attributes.type == cudaMemoryTypeUnregistered);
  expect_equal("near", near.read(), expected);
  return pass();
}

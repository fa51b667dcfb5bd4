// Two processes that share memory and an event.
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

struct Handles {
  cudaIpcMemHandle_t memory;
  cudaIpcEventHandle_t event;
};

const int count = 128;

__global__ void step(int* values, int factor) {
  values[threadIdx.x] = values[threadIdx.x] * factor + threadIdx.x;
}

int child(int input) {
  Handles handles;
  EXPECT(read(input, &handles, sizeof handles) == sizeof handles);
  void* values;
  cudaEvent_t ready;
  CUDA(cudaIpcOpenMemHandle(&values, handles.memory, cudaIpcMemLazyEnablePeerAccess));
  CUDA(cudaIpcOpenEventHandle(&ready, handles.event));
  CUDA(cudaStreamWaitEvent(0, ready));
  step<<<1, count>>>(static_cast<int*>(values), 5);
  CUDA(cudaDeviceSynchronize());
  CUDA(cudaIpcCloseMemHandle(values));
  return 0;
}

int main() {
  // CUDA does not survive a fork, so that comes first.
  int ends[2], status;
  EXPECT(pipe(ends) == 0);
  pid_t other = fork();
  EXPECT(other >= 0);
  close(ends[other == 0]);
  if (other == 0) return child(ends[0]);

  auto expected = random_values<int>(count, 0, 1000);
  DeviceArray<int> values(expected);
  Handles handles;
  cudaEvent_t ready;
  CUDA(cudaEventCreate(&ready, cudaEventInterprocess | cudaEventDisableTiming));
  CUDA(cudaIpcGetMemHandle(&handles.memory, values));
  CUDA(cudaIpcGetEventHandle(&handles.event, ready));
  CUDA(cudaLaunchHostFunc(0, [](void*) { usleep(500000); }, nullptr));
  step<<<1, count>>>(values, 3);
  CUDA(cudaEventRecord(ready));
  EXPECT(write(ends[1], &handles, sizeof handles) == sizeof handles);
  EXPECT(waitpid(other, &status, 0) == other && status == 0);

  for (int i = 0; i < count; i++) expected[i] = (expected[i] * 3 + i) * 5 + i;
  expect_equal("shared", values.read(), expected);
  return pass();
}

// An element that one kernel leaves out, and that another reads from a copy.
#include "planted.h"

__global__ void produce(short* out, int count) {
  if (threadIdx.x < count) out[threadIdx.x] = threadIdx.x;
}

__global__ void consume(short* values) {
  values[threadIdx.x] += 1;  // finds: unwritten
}

int main() {
  Array<short> first(100, false), second(100);
  produce<<<1, 128>>>(first, BUG ? 99 : 100);
  CUDA(cudaMemcpy(second, first, 100 * sizeof(short), cudaMemcpyDeviceToDevice));
  consume<<<1, 100>>>(second);
  return finish();
}

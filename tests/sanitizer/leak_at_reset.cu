// Managed memory that only the reset of the device takes away.
#include "planted.h"

int main() {
  void* shared;
  CUDA(cudaMallocManaged(&shared, 100));  // finds: leak
  if (!BUG) CUDA(cudaFree(shared));
  CUDA(cudaDeviceReset());
  return finish();
}

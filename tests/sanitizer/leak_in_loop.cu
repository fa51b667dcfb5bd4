// Pinned buffers of which only the last is freed. A static object frees its memory in time.
#include "planted.h"

struct Cache {
  void* memory = nullptr;
  ~Cache() { cudaFree(memory); }
} cache;

int main() {
  CUDA(cudaMalloc(&cache.memory, 64));
  void* staging = nullptr;
  for (int step = 0; step < 5; step++) {
    if (!BUG) CUDA(cudaFreeHost(staging));
    CUDA(cudaMallocHost(&staging, 4096));  // finds: leak
  }
  CUDA(cudaFreeHost(staging));
  return finish();
}

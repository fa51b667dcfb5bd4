// A `cuda::barrier` that expects one arrival more than there are threads.
#include <cuda/barrier>

#include "planted.h"

__global__ void rotate(int* values) {
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ int staged[64];
  if (threadIdx.x == 0) init(&barrier, BUG ? 65 : 64);
  __syncthreads();
  staged[threadIdx.x] = values[threadIdx.x];
  barrier.arrive_and_wait();  // finds: barrier
  values[threadIdx.x] = staged[(threadIdx.x + 33) % 64];
}

int main() {
  Array<int> values(64);
  rotate<<<1, 64>>>(values);
  return finish();
}

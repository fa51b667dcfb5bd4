// Each kind of memory: pitched, registered, managed, from a pool, and virtual.
#include <cuda.h>

#include <numeric>

#include "check.h"

__managed__ int managed_total;

__global__ void square(int* values) { values[threadIdx.x] *= values[threadIdx.x]; }

__global__ void total(const int* values) { atomicAdd(&managed_total, values[threadIdx.x]); }

const int count = 64, bytes = count * sizeof(int);

std::vector<int> ramp() {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

// Fills device-accessible memory with a ramp, has a kernel square it, and checks the result.
void expect_usable(const char* what, int* values, cudaStream_t stream) {
  std::vector<int> expected = ramp(), actual(count);
  CUDA(cudaMemcpyAsync(values, expected.data(), bytes, cudaMemcpyDefault, stream));
  square<<<1, count, 0, stream>>>(values);
  CUDA(cudaMemcpyAsync(actual.data(), values, bytes, cudaMemcpyDefault, stream));
  CUDA(cudaStreamSynchronize(stream));
  for (int& value : expected) value *= value;
  expect_equal(what, actual, expected);
}

void pitched() {
  const cudaExtent cube = make_cudaExtent(4 * sizeof(int), 4, 4);
  std::vector<int> values = ramp(), actual(count);
  cudaPitchedPtr device;
  CUDA(cudaMalloc3D(&device, cube));
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(values.data(), cube.width, 4, 4);
  copy.dstPtr = device;
  copy.extent = cube;
  copy.kind = cudaMemcpyHostToDevice;
  CUDA(cudaMemcpy3D(&copy));
  CUDA(cudaMemset3D(device, 0, make_cudaExtent(sizeof(int), 3, 2)));
  CUDA(cudaMemcpy2D(actual.data(), cube.width, device.ptr, device.pitch, cube.width, 16,
                    cudaMemcpyDeviceToHost));
  for (int z = 0; z < 2; z++)
    for (int y = 0; y < 3; y++) values[16 * z + 4 * y] = 0;
  expect_equal("cube", actual, values);
  CUDA(cudaFree(device.ptr));
}

void registered(cudaStream_t stream) {
  std::vector<int> host(count);
  int* mapped;
  CUDA(cudaHostRegister(host.data(), bytes, cudaHostRegisterMapped));
  CUDA(cudaHostGetDevicePointer(&mapped, host.data(), 0));
  expect_usable("registered", mapped, stream);
  EXPECT(host[9] == 81);
  CUDA(cudaHostUnregister(host.data()));
}

void managed(cudaStream_t stream) {
  int *values, prefetched_to = -5;
  CUDA(cudaMallocManaged(&values, bytes));
  cudaMemLocation device = {};
  device.type = cudaMemLocationTypeDevice;
#if CUDART_VERSION >= 13000
  CUDA(cudaMemPrefetchAsync(values, bytes, device, 0, stream));
#else
  CUDA(cudaMemPrefetchAsync_v2(values, bytes, device, 0, stream));
#endif
  expect_usable("managed", values, stream);
  CUDA(cudaMemRangeGetAttribute(&prefetched_to, 4, cudaMemRangeAttributeLastPrefetchLocation,
                                values, bytes));
  EXPECT(prefetched_to == 0);
  managed_total = 1;
  total<<<1, 4>>>(values);
  CUDA(cudaDeviceSynchronize());
  EXPECT(managed_total == 1 + 0 + 1 + 4 + 9);
  CUDA(cudaFree(values));
}

void pooled(cudaStream_t stream) {
  cudaMemPool_t pool;
  uint64_t used = 0;
  int* values;
  CUDA(cudaDeviceGetDefaultMemPool(&pool, 0));
  CUDA(cudaMallocAsync(&values, bytes, stream));
  expect_usable("pooled", values, stream);
  CUDA(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used));
  EXPECT(used == bytes);
  CUDA(cudaFreeAsync(values, stream));
}

// The runtime has no virtual memory of its own, so programs ask it for the driver's functions.
#define DRIVER(name, ...)                                                                 \
  do {                                                                                    \
    void* function;                                                                       \
    CUDA(cudaGetDriverEntryPointByVersion(#name, &function, 12000, cudaEnableDefault));   \
    EXPECT(reinterpret_cast<decltype(&name)>(function)(__VA_ARGS__) == CUDA_SUCCESS);     \
  } while (0)

void virtual_memory(cudaStream_t stream) {
  CUmemAllocationProp properties = {};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  size_t unit;
  CUdeviceptr start;
  DRIVER(cuMemGetAllocationGranularity, &unit, &properties, CU_MEM_ALLOC_GRANULARITY_RECOMMENDED);
  DRIVER(cuMemAddressReserve, &start, size_t{32} << 30, 0, 0, 0);
  for (CUdeviceptr end = start; end < start + 2 * unit; end += unit) {
    CUmemGenericAllocationHandle handle;
    DRIVER(cuMemCreate, &handle, unit, &properties, 0);
    DRIVER(cuMemMap, end, unit, 0, handle, 0);
    DRIVER(cuMemRelease, handle);
    DRIVER(cuMemSetAccess, end, unit, &access, 1);
  }
  expect_usable("virtual", reinterpret_cast<int*>(start + unit) - count / 2, stream);
  DRIVER(cuMemUnmap, start, 2 * unit);
  DRIVER(cuMemAddressFree, start, size_t{32} << 30);
}

int main() {
  cudaStream_t stream;
  CUDA(cudaStreamCreate(&stream));
  pitched();
  registered(stream);
  managed(stream);
  pooled(stream);
  virtual_memory(stream);
  return pass();
}

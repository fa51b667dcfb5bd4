// The functions of CUDA and NVML that these programs call.
#pragma once

#include <stddef.h>

typedef unsigned long long CUdeviceptr;

#define CUDA_FUNCTIONS(X)                                                                        \
    X(cuInit, unsigned)                                                                          \
    X(cuDevicePrimaryCtxRetain, void **, int)                                                    \
    X(cuDevicePrimaryCtxRelease_v2, int)                                                         \
    X(cuCtxSetCurrent, void *)                                                                   \
    X(cuModuleLoadData, void **, const void *)                                                   \
    X(cuModuleGetFunction, void **, void *, const char *)                                        \
    X(cuMemAlloc_v2, CUdeviceptr *, size_t)                                                      \
    X(cuMemFree_v2, CUdeviceptr)                                                                 \
    X(cuLaunchKernel, void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,        \
      unsigned, void *, void **, void **)                                                        \
    X(cuMemcpyDtoH_v2, void *, CUdeviceptr, size_t)                                              \
    X(cuGetExportTable, const void **, const void *)

#define NVML_FUNCTIONS(X) X(nvmlInit_v2, void) X(nvmlDeviceGetCount_v2, unsigned *)

#define DECLARE(name, ...) int name(__VA_ARGS__);

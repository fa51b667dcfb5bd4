// What a program does with CUDA or NVML, however it has got their functions.
#pragma once

#include <stdio.h>

#include "api.h"

#define POINTER(name, ...) int (*name)(__VA_ARGS__);
struct Functions {
    CUDA_FUNCTIONS(POINTER)
    NVML_FUNCTIONS(POINTER)
};

#define CALL(name, ...)                         \
    do {                                        \
        int error = api->name(__VA_ARGS__);     \
        if (error) {                            \
            printf(#name " gives %d", error);   \
            return 1;                           \
        }                                       \
    } while (0)

static const char PTX[] = ".version 7.0\n"
                          ".target sm_50\n"
                          ".address_size 64\n"
                          ".visible .entry squares(.param .u64 out) {\n"
                          "    .reg .u32 i, square;\n"
                          "    .reg .u64 address;\n"
                          "    mov.u32 i, %tid.x;\n"
                          "    mul.lo.u32 square, i, i;\n"
                          "    ld.param.u64 address, [out];\n"
                          "    mad.wide.u32 address, i, 4, address;\n"
                          "    st.u32 [address], square;\n"
                          "    ret;\n"
                          "}\n";

static int print_squares(const struct Functions *api) {
    enum { COUNT = 6 };
    unsigned squares[COUNT];
    void *context, *module, *kernel;
    CUdeviceptr out;
    CALL(cuInit, 0);
    CALL(cuDevicePrimaryCtxRetain, &context, 0);
    CALL(cuCtxSetCurrent, context);
    CALL(cuModuleLoadData, &module, PTX);
    CALL(cuModuleGetFunction, &kernel, module, "squares");
    CALL(cuMemAlloc_v2, &out, sizeof squares);
    CALL(cuLaunchKernel, kernel, 1, 1, 1, COUNT, 1, 1, 0, NULL, (void *[]){&out}, NULL);
    CALL(cuMemcpyDtoH_v2, squares, out, sizeof squares);
    for (int i = 0; i < COUNT; i++)
        printf(i ? " %u" : "%u", squares[i]);
    return 0;
}

static int print_device_count(const struct Functions *api) {
    unsigned count;
    CALL(nvmlInit_v2);
    CALL(nvmlDeviceGetCount_v2, &count);
    printf("%u device", count);
    return 0;
}

// `library` is `cuda` or `nvml`.
static int use(const struct Functions *api, const wchar_t *library) {
    return library[0] == 'c' ? print_squares(api) : print_device_count(api);
}

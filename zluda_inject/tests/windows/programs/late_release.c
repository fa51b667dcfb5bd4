// A plugin that releases its context as the process ends, as a DLL with the CUDA runtime in it does.
// Windows has ended the other threads by then, so the endless kernel will never be waited for.

#include <stdio.h>
#include <windows.h>

#include "api.h"

CUDA_FUNCTIONS(DECLARE)

static const char PTX[] = ".version 7.0\n"
                          ".target sm_50\n"
                          ".address_size 64\n"
                          ".visible .entry spin() { again: bra again; }\n";

static CUdeviceptr memory;

int run(const wchar_t *) {
    void *context, *module, *kernel;
    return cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context) ||
           cuMemAlloc_v2(&memory, 4) || cuModuleLoadData(&module, PTX) ||
           cuModuleGetFunction(&kernel, module, "spin") ||
           cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL);
}

BOOL WINAPI DllMain(HINSTANCE, DWORD reason, void *) {
    if (reason == DLL_PROCESS_DETACH) {
        int freed = cuMemFree_v2(memory);
        printf("%d %d", freed, cuDevicePrimaryCtxRelease_v2(0));
        fflush(stdout);
    }
    return TRUE;
}

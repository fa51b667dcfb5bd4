// runtime.exe DLL: fills device memory through NVIDIA's CUDA runtime, and prints what it reads back.

#include <stdio.h>
#include <windows.h>

#define CALL(name, parameters, ...)                                                        \
    do {                                                                                   \
        int (*function) parameters = (void *)GetProcAddress(runtime, #name);               \
        int error = function(__VA_ARGS__);                                                 \
        if (error)                                                                         \
            return printf(#name " gives %d", error), 1;                                    \
    } while (0)

int main(int count, char **arguments) {
    enum { DEVICE_TO_HOST = 2 };
    HMODULE runtime = count == 2 ? LoadLibraryA(arguments[1]) : NULL;
    if (!runtime)
        return 2;
    // A `cudaDeviceProp` starts with the name.
    static char properties[4096];
    void *memory;
    unsigned value;
    CALL(cudaGetDeviceProperties_v2, (void *, int), properties, 0);
    CALL(cudaMalloc, (void **, size_t), &memory, sizeof value);
    CALL(cudaMemset, (void *, int, size_t), memory, 0x5a, sizeof value);
    CALL(cudaMemcpy, (void *, void *, size_t, int), &value, memory, sizeof value, DEVICE_TO_HOST);
    printf("%s: %x", properties, value);
}

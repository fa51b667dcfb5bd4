// Stands for NVIDIA's libraries. Every function fails, with a code that ours never give.

#include "api.h"

#define FAIL(name, ...) int name(__VA_ARGS__) { return 777; }

CUDA_FUNCTIONS(FAIL)
NVML_FUNCTIONS(FAIL)
FAIL(__cudaGetProcAddress, void)

// Calls the libraries as the linker has bound them: by import, or by delay-load.

#include "client.h"

CUDA_FUNCTIONS(DECLARE)
NVML_FUNCTIONS(DECLARE)

#define ADDRESS(name, ...) name,

int run(const wchar_t *library) {
    return use(&(struct Functions){CUDA_FUNCTIONS(ADDRESS) NVML_FUNCTIONS(ADDRESS)}, library);
}

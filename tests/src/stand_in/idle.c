// A HIP whose launches do nothing. The software GPU, which this links to, supplies all else.
// When it is preloaded, it also counts allocations.

#include <stddef.h>

// In this model, a first use of the variables does not itself allocate.
#define PER_THREAD static _Thread_local __attribute__((tls_model("initial-exec")))

PER_THREAD size_t launches, allocations;

size_t launches_of_thread(void) { return launches; }
size_t allocations_of_thread(void) { return allocations; }

int hipModuleLaunchKernel(void) {
    launches++;
    return 0;
}

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t);

void *malloc(size_t size) {
    allocations++;
    return __libc_malloc(size);
}

void *calloc(size_t count, size_t size) {
    allocations++;
    return __libc_calloc(count, size);
}

void *realloc(void *block, size_t size) {
    allocations++;
    return __libc_realloc(block, size);
}

int posix_memalign(void **block, size_t alignment, size_t size) {
    enum { ENOMEM = 12 };
    allocations++;
    *block = __libc_memalign(alignment, size);
    return *block ? 0 : ENOMEM;
}

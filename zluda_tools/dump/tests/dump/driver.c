// A driver that is not ours. It has few functions, and hands out some that it does not export.

#include <signal.h>
#include <string.h>

int cuInit(unsigned flags) { return flags; }

int cuCtxSynchronize(void) { return raise(SIGKILL); }

static int get_version(int *version) { return *version = 99000, 0; }

int cuGetProcAddress(const char *name, void **address, int version, unsigned long long flags) {
    *address = strcmp(name, "cuInit") ? (void *)get_version : (void *)cuInit;
    return 0;
}

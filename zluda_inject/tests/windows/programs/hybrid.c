// hybrid.exe NAME: has the driver load that part of the CUDA runtime, and prints what comes of it.

#include <stdio.h>
#include <windows.h>

#include "api.h"

CUDA_FUNCTIONS(DECLARE)

static const char ID[] = "\xdd\x9e\x98\xa4\xf4\x10\x48\x44\x99\xb0\xe2\xae\xb7\xb4\x32\xb5";

struct Table {
    size_t size;
    int (*load)(const char *name, FARPROC *function, size_t *token);
    int (*release)(size_t token);
};

int main(int count, char **arguments) {
    const struct Table *table;
    if (count != 2 || cuGetExportTable((const void **)&table, ID) || table->size != sizeof *table)
        return 2;
    FARPROC function;
    size_t token;
    int error = table->load(arguments[1], &function, &token);
    printf("load %d", error);
    if (error)
        return 0;
    FARPROC exported = GetProcAddress(GetModuleHandleA(arguments[1]), "__cudaGetProcAddress");
    printf(", %s function", function && function == exported ? "its" : "another");
    printf(", release %d", table->release(token));
    printf(", other token %d", table->release(token + 1));
    return 0;
}

// Runs linked.c, whether that is in the program or in a DLL. The argument is `cuda` or `nvml`.

#include <wchar.h>

int run(const wchar_t *library);

int wmain(int count, wchar_t **arguments) {
    return count == 2 ? run(arguments[1]) : 2;
}

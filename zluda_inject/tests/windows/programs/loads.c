// loads.exe cuda|nvml FUNCTION NAME: uses the module that Windows' function gives for the name.
// If that module is a plugin, it runs that.

#include <windows.h>

#include "client.h"

#define IS(text) !wcscmp(function, L"" text)

static HMODULE find(const wchar_t *function, const wchar_t *wide) {
    char narrow[MAX_PATH];
    WideCharToMultiByte(CP_ACP, 0, wide, -1, narrow, sizeof narrow, NULL, NULL);
    const DWORD system = LOAD_LIBRARY_SEARCH_SYSTEM32;
    HMODULE module = NULL;

    if (IS("LoadLibraryA")) return LoadLibraryA(narrow);
    if (IS("LoadLibraryW")) return LoadLibraryW(wide);
    if (IS("LoadLibraryExA")) return LoadLibraryExA(narrow, NULL, 0);
    if (IS("LoadLibraryExW")) return LoadLibraryExW(wide, NULL, 0);
    if (IS("LoadLibraryExA,SYSTEM32")) return LoadLibraryExA(narrow, NULL, system);
    if (IS("LoadLibraryExW,SYSTEM32")) return LoadLibraryExW(wide, NULL, system);
    if (IS("SetDefaultDllDirectories"))
        return SetDefaultDllDirectories(system) ? LoadLibraryW(wide) : NULL;

    // The rest find a module that has been loaded, or load it again.
    HMODULE loaded = LoadLibraryW(wide);
    if (IS("GetModuleHandleA")) return GetModuleHandleA(narrow);
    if (IS("GetModuleHandleW")) return GetModuleHandleW(wide);
    if (IS("GetModuleHandleExA")) GetModuleHandleExA(0, narrow, &module);
    if (IS("GetModuleHandleExW")) GetModuleHandleExW(0, wide, &module);
    if (IS("FreeLibrary")) return FreeLibrary(loaded) ? LoadLibraryW(wide) : NULL;
    return module;
}

#define LOOK_UP(name, ...) (void *)GetProcAddress(module, #name),

int wmain(int count, wchar_t **arguments) {
    HMODULE module = count == 4 ? find(arguments[2], arguments[3]) : NULL;
    if (!module) {
        printf("no module");
        return 2;
    }
    int (*plugin)(const wchar_t *) = (void *)GetProcAddress(module, "run");
    if (plugin)
        return plugin(arguments[1]);
    return use(&(struct Functions){CUDA_FUNCTIONS(LOOK_UP) NVML_FUNCTIONS(LOOK_UP)}, arguments[1]);
}

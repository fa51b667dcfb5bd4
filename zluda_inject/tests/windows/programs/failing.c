// A well-formed DLL that refuses to start.

#include <windows.h>

BOOL WINAPI DllMain(HINSTANCE, DWORD, void *) {
    return FALSE;
}

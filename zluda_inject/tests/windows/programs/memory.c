// Prints the bytes that this process and any launcher have resident, for `cargo xtask bench launcher`.

#include <stdio.h>
#include <windows.h>

#include <psapi.h>
#include <tlhelp32.h>

static size_t resident(HANDLE process) {
    PROCESS_MEMORY_COUNTERS counters;
    if (!GetProcessMemoryInfo(process, &counters, sizeof counters) || !counters.PeakWorkingSetSize)
        exit(1);
    return counters.PeakWorkingSetSize;
}

int main(void) {
    size_t bytes = resident(GetCurrentProcess());
    HANDLE processes = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
    PROCESSENTRY32 entry = {.dwSize = sizeof entry};
    for (BOOL ok = Process32First(processes, &entry); ok; ok = Process32Next(processes, &entry))
        if (!strcmp(entry.szExeFile, "zluda_with.exe"))
            bytes += resident(OpenProcess(PROCESS_QUERY_INFORMATION | PROCESS_VM_READ, FALSE,
                                          entry.th32ProcessID));
    printf("%zu", bytes);
}

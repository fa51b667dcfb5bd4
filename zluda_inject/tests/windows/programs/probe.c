// probe.exe ACTION [ARGUMENT]: shows what a process was given, or starts another.

#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <windows.h>

#define IS(text) !wcscmp(action, L"" text)

static int print(const wchar_t *text) {
    char bytes[4096];
    WideCharToMultiByte(CP_UTF8, 0, text, -1, bytes, sizeof bytes, NULL, NULL);
    return fputs(bytes, stdout) < 0;
}

static int copy_input(void) {
    for (int c; (c = getchar()) != EOF;)
        putchar(c);
    return fputs("to stderr", stderr) < 0;
}

static int wait_for(PROCESS_INFORMATION child) {
    DWORD code;
    WaitForSingleObject(child.hProcess, INFINITE);
    return GetExitCodeProcess(child.hProcess, &code) ? code : 100;
}

static int start(const wchar_t *action, wchar_t *line) {
    char narrow[4096];
    WideCharToMultiByte(CP_ACP, 0, line, -1, narrow, sizeof narrow, NULL, NULL);
    STARTUPINFOW info = {.cb = sizeof info};
    PROCESS_INFORMATION child;
    HANDLE token;
    OpenProcessToken(GetCurrentProcess(), TOKEN_ALL_ACCESS, &token);

#define CREATE(function, flags, environment, ...) \
    function(__VA_ARGS__, NULL, NULL, TRUE, flags, environment, NULL, (void *)&info, &child)

    BOOL started = FALSE;
    if (IS("system"))
        return _wsystem(line);
    if (IS("CreateProcessA"))
        started = CREATE(CreateProcessA, 0, NULL, NULL, narrow);
    if (IS("CreateProcessW") || IS("detach"))
        started = CREATE(CreateProcessW, 0, NULL, NULL, line);
    if (IS("CreateProcessAsUserW"))
        started = CREATE(CreateProcessAsUserW, 0, NULL, token, NULL, line);
    if (IS("own-environment"))
        started = CREATE(CreateProcessW, 0, "ZLUDA_DEVICE=sim\0", NULL, line);
    // The child must be suspended once, and still be so.
    if (IS("suspended"))
        started = CREATE(CreateProcessW, CREATE_SUSPENDED, NULL, NULL, line) &&
                  ResumeThread(child.hThread) == 1;
    if (!started)
        return printf("error %lu", GetLastError()), 101;
    return IS("detach") ? 0 : wait_for(child);
}

static HANDLE interrupted;

static BOOL WINAPI on_interrupt(DWORD event) {
    return event == CTRL_C_EVENT && SetEvent(interrupted);
}

// Presses Ctrl-C, which reaches every process of the console.
static int interrupt(BOOL handles) {
    interrupted = CreateEventW(NULL, FALSE, FALSE, NULL);
    SetConsoleCtrlHandler(on_interrupt, handles);
    GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0);
    if (WaitForSingleObject(interrupted, 60000) != WAIT_OBJECT_0)
        return 102;
    // A launcher that the event ends has this long to show it.
    Sleep(1000);
    return print(L"cleaned up"), 7;
}

int wmain(int count, wchar_t **arguments) {
    const wchar_t *action = count > 1 ? arguments[1] : L"";
    wchar_t *argument = count > 2 ? arguments[2] : L"";
    wchar_t text[1024] = L"";
    _setmode(0, _O_BINARY);
    _setmode(1, _O_BINARY);

    if (IS("command-line")) return print(GetCommandLineW());
    if (IS("folder")) return GetCurrentDirectoryW(1024, text), print(text);
    if (IS("variable")) return GetEnvironmentVariableW(argument, text, 1024), print(text);
    if (IS("copy")) return copy_input();
    if (IS("exit")) ExitProcess(wcstoul(argument, NULL, 0));
    if (IS("is-loaded")) return print(GetModuleHandleW(argument) ? L"yes" : L"no");
    if (IS("wait")) return print(L"!"), fflush(stdout), copy_input();
    if (IS("handle-ctrl-c")) return interrupt(TRUE);
    if (IS("ctrl-c")) return interrupt(FALSE);
    return start(action, argument);
}

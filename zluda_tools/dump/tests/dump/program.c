// program ACTION: uses whichever driver the loader finds, and prints what it gets.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int cuInit(unsigned), cuCtxSynchronize(void), cuMemFree_v2(unsigned long long);
int cuGetProcAddress(const char *, void *, int, unsigned long long);

#define IS(text) !strcmp(arguments[1], text)

static void at_exit(void) { cuInit(3); }

static void look_up(void) {
    int (*get_version)(int *), (*init)(unsigned), version;
    cuGetProcAddress("cuDriverGetVersion", &get_version, 99000, 0);
    get_version(&version);
    cuGetProcAddress("cuDriverGetVersion", &get_version, 12000, 0);
    get_version(&version);
    cuGetProcAddress("cuInit", &init, 99000, 0);
    printf(" %d %d", version, init(2));
}

// To a process, a limit on the size of files is much like a full disk, but comes with a signal.
static void fill_disk(void) {
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100000, 100000});
    int sum = 0;
    for (int i = 0; i < 10000; i++)
        sum += cuInit(1);
    printf(" %d", sum);
}

int main(int count, char **arguments) {
    atexit(at_exit);
    printf("%d", cuInit(1));
    fflush(stdout);
    if (IS("crash")) cuCtxSynchronize();
    if (IS("lacking")) printf(" %d", cuMemFree_v2(0));
    if (IS("look-up")) look_up();
    if (IS("fill-disk")) fill_disk();
    if (IS("exec")) execl(arguments[0], arguments[0], "nothing", NULL);
    if (IS("fork")) fork() ? wait(NULL) : cuInit(2);
}

// A HIP in which one chosen call fails. EACH_FUNCTION lists the software GPU's functions.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdatomic.h>

enum { OUT_OF_MEMORY = 2 };

static atomic_long calls_until_failure;

// Makes the nth call from now fail, or none for zero. Says whether the last such call came.
_Bool fail_call(long n) { return atomic_exchange(&calls_until_failure, n) <= 0; }

// Enough words for the arguments of any of them, in registers and on the stack.
#define WORDS(type)                                                            \
    type a, type b, type c, type d, type e, type f, type g, type h,            \
    type i, type j, type k, type l, type m, type n, type o, type p

#define FUNCTION(name)                                                         \
    long name(WORDS(long)) {                                                   \
        if (atomic_fetch_sub(&calls_until_failure, 1) == 1)                    \
            return OUT_OF_MEMORY;                                              \
        long (*real)(WORDS(long)) = dlsym(RTLD_NEXT, #name);                   \
        return real(WORDS());                                                  \
    }

EACH_FUNCTION

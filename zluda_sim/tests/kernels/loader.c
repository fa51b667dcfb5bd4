// A code object with relocations, and with a flaw if a macro asks for one.

#include "gpu.h"

static u32 private_value = 5;
__attribute__((visibility("default"))) u32 public_value = 7;
u32 *volatile pointers[] = {&private_value, &public_value};

KERNEL follow_pointers(GLOBAL u32 *out) { out[INDEX] = *pointers[THREAD]; }

#ifdef UNDEFINED
extern __attribute__((visibility("default"))) u32 elsewhere;
u32 *undefined = &elsewhere;
#endif

#ifdef ABSOLUTE_OBJECT
asm(".globl absolute\n .type absolute, @object\n .set absolute, 64");
#endif

#ifdef ABSOLUTE_TARGET
extern __attribute__((visibility("default"))) u32 absolute;
u32 *to_absolute = &absolute;
#endif

// A case is an expression of three values `a`, `b` and `c` of one type. Compiled for the GPU it
// becomes two kernels; compiled for the host, the function that says what they must give.
//
//   CASE(name, result type, argument type, expression)
//   VERSUS(name, result type, argument type, the GPU's expression, the host's)
//   NEAR(name, ulps, result type, argument type, the GPU's expression, the host's)

#include "../gpu.h"

#define BITS(type, value) __builtin_bit_cast(type, value)
#define AS(type, bits) (((union { u64 raw; type value; }){.raw = (bits)}).value)

#define DEFINE(name, R, A, ...)                                                \
  static inline __attribute__((always_inline)) u64 name##_of(                  \
      const u64 *in, u32 i, void *cell) {                                      \
    A a = AS(A, in[3 * i]), b = AS(A, in[3 * i + 1]), c = AS(A, in[3 * i + 2]); \
    union { u64 raw; R value; } result = {0};                                  \
    result.value = (__VA_ARGS__);                                              \
    return result.raw;                                                         \
  }

#define CASE(name, R, A, ...) NEAR(name, 0, R, A, (__VA_ARGS__), (__VA_ARGS__))
#define VERSUS(name, R, A, gpu, ...) NEAR(name, 0, R, A, gpu, (__VA_ARGS__))

#ifdef __AMDGCN__

// `_lanes` has a case in each lane. `_waves` has one in each wave, so it takes the scalar unit.
#define ENTRY(kernel, name, index)                                             \
  KERNEL kernel(GLOBAL u64 *restrict out, GLOBAL const u64 *restrict in, u32 mode) { \
    SET_MODE(mode);                                                            \
    u32 i = index;                                                             \
    out[i] = name##_of((const u64 *)in, i, (void *)&out[i]);                   \
  }

#ifdef UNDER_EVERY_MODE
#define SET_MODE(mode)                                                         \
  asm volatile("s_setreg_b32 hwreg(HW_REG_MODE, 0, 8), %1" : "+s"(in) : "s"(mode))
#else
#define SET_MODE(mode)
#endif

#ifdef LANES_ONLY
#define NEAR(name, ulps, R, A, gpu, host)                                      \
  DEFINE(name, R, A, gpu) ENTRY(name##_lanes, name, INDEX)
#else
#define NEAR(name, ulps, R, A, gpu, host)                                      \
  DEFINE(name, R, A, gpu)                                                      \
  ENTRY(name##_lanes, name, INDEX) ENTRY(name##_waves, name, BLOCK)
#endif

// One instruction, with the result as %0 and the arguments as %1 to %3.
#define VALU(R, text)                                                          \
  ({ R r; asm volatile(text : "=&v"(r) : "v"(a), "v"(b), "v"(c) : "vcc", "scc"); r; })

#else

#include <fenv.h>

struct entry {
  const char *name;
  // The size in bytes, negated for a float.
  int result, argument;
  u64 ulps;
  u64 (*function)(const u64 *, u32, void *);
};

#define KIND(type) ((int)sizeof(type) * _Generic((type){0}, f16: -1, f32: -1, f64: -1, default: 1))
#define NEAR(name, ulps, R, A, gpu, host)                                      \
  DEFINE(name, R, A, host)                                                     \
  __attribute__((used, section("cases"), aligned(8))) static struct entry name##_entry = { \
      #name, KIND(R), KIND(A), ulps, name##_of};

extern struct entry __start_cases[], __stop_cases[];

const struct entry *entry(u32 index) {
  return __start_cases + index < __stop_cases ? __start_cases + index : 0;
}

// `rounding` is in the GPU's encoding.
void evaluate(const struct entry *entry, u64 *out, const u64 *in, u32 count, u32 rounding) {
  fesetround((int[]){FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}[rounding]);
  for (u32 i = 0; i < count; i++)
    out[i] = entry->function(in, i, &out[i]);
  fesetround(FE_TONEAREST);
}

#endif

#define VECTOR(type, count) type __attribute__((ext_vector_type(count)))
#define MIN(a, b) __builtin_elementwise_min(a, b)
#define MAX(a, b) __builtin_elementwise_max(a, b)

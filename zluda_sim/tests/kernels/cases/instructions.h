// What the cases of single instructions share.

#define LANES_ONLY
#include "case.h"

#define WORD(name, text, ...) VERSUS(name, u32, u32, VALU(u32, text), __VA_ARGS__)
#define BYTE(x, k) ((x) >> 8 * (k) & 255)
#define SUM(count, ...) ({ i64 sum = 0; for (u32 k = 0; k < (count); k++) sum += (__VA_ARGS__); sum; })
#define GAP(x, y) ((x) > (y) ? (x) - (y) : (y) - (x))
#define LIMIT(x, low, high) ((x) < (low) ? (low) : (x) > (high) ? (high) : (x))
#define BOTH ((u64)a << 32 | b)

#define FLUSH(x) ({ f32 v = (x); __builtin_fabsf(v) < 0x1p-126f ? __builtin_copysignf(0, v) : v; })

// AT(n) is the `a` of lane n, and LINE(which, n) any of its arguments.
#define LANE (i % WAVE)
#define AT(...) ((u32)in[3 * (i - LANE + (__VA_ARGS__))])
#define LINE(which, n) in[3 * (i - LANE + (n)) + which]
#define NIBBLE(x, k) ((i32)((x) >> 4 * (k) & 15))
#define SIGNED_NIBBLE(x, k) ((NIBBLE(x, k) ^ 8) - 8)

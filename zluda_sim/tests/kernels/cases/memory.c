// Control flow, calls, the stack, LDS and atomics, as C has them.

#include "case.h"

#define NOINLINE static __attribute__((noinline))

CASE(collatz, u32, u32, ({
  u32 steps = 0;
  for (u32 n = a % 1000 + 1; n != 1 && steps != b % 200; steps++)
    n = n & 1 ? 3 * n + 1 : n / 2;
  steps; }))

CASE(nested_exits, u32, u32, ({
  u32 sum = 0;
  for (u32 x = 0; x < a % 7; x++)
    for (u32 y = x; y < b % 9; y++) {
      if ((c >> y & 7) == 0) goto done;
      switch ((a + y) % 5) {
      case 0: sum += y; break;
      case 1: sum *= 3; continue;
      case 3: sum ^= c;
      }
      sum++;
    }
  done: sum; }))

NOINLINE u32 fibonacci(u32 n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
NOINLINE u32 twice(u32 n) { return 2 * n; }
NOINLINE u32 square(u32 n) { return n * n; }
static u32 (*volatile const functions[])(u32) = {fibonacci, twice, square};
CASE(recursion, u32, u32, fibonacci(a % 8))
CASE(function_pointer, u32, u32, functions[b % 3](a % 7))

struct record { u8 tag; u16 part; u64 body[3]; f32 weight; };
NOINLINE struct record shuffled(struct record r, u32 n) {
  r.body[n % 3] += r.tag + r.part;
  return r;
}
CASE(by_value, u64, u64, shuffled((struct record){a, b, {a, b, c}, 1}, c).body[a % 3])

#define TABLE(name, T, count, qualifier)                                       \
  CASE(name, i64, u32, ({                                                      \
    qualifier T table[count];                                                  \
    for (u32 k = 0; k < count; k++) table[k] = a * k - b;                      \
    table[b % count] = c;                                                      \
    (i64)table[a % count] + table[c % count]; }))
TABLE(in_registers, u32, 16, )
TABLE(on_stack_i8, i8, 9, volatile) TABLE(on_stack_u8, u8, 9, volatile)
TABLE(on_stack_i16, i16, 9, volatile) TABLE(on_stack_u64, u64, 9, volatile)

NOINLINE u32 variable_array(u32 a, u32 b) {
  volatile u32 table[a % 4 + 1];
  for (u32 k = 0; k <= a % 4; k++) table[k] = b + k;
  return table[b % (a % 4 + 1)];
}
CASE(dynamic_stack, u32, u32, variable_array(a, b))

static const u16 primes[] = {2, 3, 5, 7, 11, 13, 17};
CASE(constant_table, u32, u32, primes[a % 7])
CASE(unaligned, u64, u64, ({ u64 r; __builtin_memcpy(&r, (const u8 *)&in[3 * i] + a % 16, 8); r; }))

typedef VECTOR(u32, 4) u32x4;

// 32 bytes for each thread. On the GPU they are in LDS; a flat pointer may point anywhere.
#ifdef __AMDGCN__
#define MINE(T) ({ SHARED u32x4 lds[256][2]; (LDS T *)lds[THREAD]; })
#define IN_MEMORY(T) ((GLOBAL T *)cell)
#else
static _Thread_local u32x4 lds[2];
#define MINE(T) ((T *)lds)
#define IN_MEMORY(T) ((T *)cell)
#endif
#define FENCE() __atomic_signal_fence(__ATOMIC_SEQ_CST); asm volatile("" ::: "memory")

#define ROUND_TRIP(name, T, Wide, pointer)                                     \
  CASE(name, i64, u32, ({                                                      \
    auto p = pointer;                                                          \
    p[0] = a; p[1] = (T)(b >> 16); FENCE();                                    \
    VECTOR(Wide, 2) pair = {p[c & 1], p[1]};                                   \
    volatile auto kept = pair;                                                 \
    (i64)kept.x - 3 * kept.y + p[0]; }))
#define NARROW(T, Wide)                                                        \
  ROUND_TRIP(lds_##T, T, Wide, MINE(T))                                        \
  ROUND_TRIP(global_##T, T, Wide, IN_MEMORY(T))                                \
  ROUND_TRIP(flat_##T, T, Wide, ((T *volatile[]){(T *)MINE(T), cell, (T[2]){}})[a % 3])
NARROW(i8, i16) NARROW(u8, u16) NARROW(i16, i16) NARROW(u16, u16) NARROW(u32, u32)

#define WIDE(name, T, count, pointer)                                          \
  CASE(name, u64, u64, ({                                                      \
    auto p = pointer;                                                          \
    VECTOR(T, count) v = (T)a; v.x = b; v[count - 1] = c;                      \
    *p = v; FENCE(); v = *p;                                                   \
    v.x + 3 * v.y + 5 * v[count - 1]; }))
typedef VECTOR(u32, 3) u32x3;
typedef VECTOR(u64, 2) __attribute__((aligned(8))) u64x2;
WIDE(lds_b96, u32, 3, MINE(u32x3)) WIDE(lds_b128, u32, 4, MINE(u32x4))
WIDE(lds_2addr_b64, u64, 2, (typeof(MINE(u64x2)))(MINE(u64) + (c & 1)))
WIDE(stack_b96, u32, 3, (volatile u32x3[2]){} + (c & 1))
WIDE(stack_b128, u32, 4, (volatile u32x4[2]){} + (c & 1))

#ifdef __AMDGCN__
#define NATIVE [[clang::atomic(no_remote_memory, no_fine_grained_memory)]]
#else
#define NATIVE
#endif
#define ATOMIC_IN(name, T, pointer, ...)                                       \
  CASE(name, T, T, ({                                                          \
    auto p = pointer; T old;                                                   \
    *p = a; FENCE();                                                           \
    NATIVE { old = __VA_ARGS__; }                                              \
    FENCE(); *p + 3 * old; }))
#define ATOMIC(name, T, ...)                                                   \
  ATOMIC_IN(lds_##name##_##T, T, MINE(T), __VA_ARGS__)                         \
  ATOMIC_IN(global_##name##_##T, T, IN_MEMORY(T), __VA_ARGS__)
#define FETCH(name, T) ATOMIC(name, T, __atomic_fetch_##name(p, b, __ATOMIC_SEQ_CST))
#define ATOMICS(T)                                                             \
  FETCH(add, T) FETCH(sub, T) FETCH(and, T) FETCH(or, T) FETCH(xor, T)         \
  FETCH(min, T) FETCH(max, T)                                                  \
  ATOMIC(swap, T, __atomic_exchange_n(p, b, __ATOMIC_SEQ_CST))                 \
  ATOMIC(compare, T, __sync_val_compare_and_swap(p, c & 1 ? a : b, c))

ATOMICS(u32) ATOMICS(u64)
FETCH(min, i32) FETCH(max, i32) FETCH(min, i64) FETCH(max, i64)
FETCH(add, u8) FETCH(add, f32) FETCH(add, f64)

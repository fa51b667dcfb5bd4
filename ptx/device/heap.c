// `malloc` and `free`.
//
// The heap is a row of granules, with a bit for each in two bitmaps: `used`, and `last` for the end
// of an allocation. So blocks have no headers, and free neighbours merge by themselves. No thread
// ever waits for another: lanes run in lockstep, and would wait for ever.
#include "runtime.h"

enum : u64 { GRANULE = 16, NONE = ~0ul };
// How often a thread tries at the cursor before it searches the whole heap.
enum { TURNS = 4 };

static inline u64 min(u64 a, u64 b) {
    return a < b ? a : b;
}

static inline u64 next_word(u64 granule) {
    return (granule | 63) + 1;
}

// The bits from `from` up to `to` that lie in the word of `from`.
static inline u64 bits(u64 from, u64 to) {
    return ~0ul >> (64 - (min(to, next_word(from)) - from)) << from % 64;
}

// The first granule from `from` up to `to` whose bit is `wanted`, or else `to`.
static inline u64 scan(GLOBAL u64 *bitmap, u64 from, u64 to, bool wanted) {
    for (; from < to; from = next_word(from)) {
        u64 word = LOAD(&bitmap[from / 64], RELAXED, DEVICE);
        u64 found = (wanted ? word : ~word) & bits(from, to);
        if (found)
            return from / 64 * 64 + __builtin_ctzl(found);
    }
    return to;
}

static inline void clear(GLOBAL u64 *bitmap, u64 from, u64 to) {
    for (; from < to; from = next_word(from))
        UPDATE(and, &bitmap[from / 64], ~bits(from, to), RELEASE);
}

// Takes all of a range or none of it. Rivals go upwards, so the one furthest up always wins.
static inline bool claim(u64 start, u64 end) {
    GLOBAL u64 *used = runtime.heap.used;
    for (u64 at = start; at < end; at = next_word(at)) {
        u64 wanted = bits(at, end), word = LOAD(&used[at / 64], RELAXED, DEVICE);
        while (!(word & wanted) && !COMPARE_AND_SWAP(&used[at / 64], &word, word | wanted, ACQUIRE))
            ;
        if (word & wanted) {
            clear(used, start, at);
            return false;
        }
    }
    return true;
}

// The first aligned run of `count` free granules at or after `from`.
static inline u64 find(u64 from, u64 count, u64 align) {
    GLOBAL struct heap *heap = &runtime.heap;
    u64 origin = heap->start / GRANULE;
    for (;;) {
        u64 start = scan(heap->used, from, heap->granules, false);
        start = ((origin + start + align - 1) & -align) - origin;
        if (start + count > heap->granules)
            return NONE;
        from = scan(heap->used, start, start + count, true);
        if (from == start + count)
            return start;
    }
}

// The cursor hands each thread a place of its own to start from, so threads seldom collide. It is
// only a hint: failure is decided by a search from the bottom.
static inline u64 take(u64 count, u64 align) {
    GLOBAL u64 *cursor = &runtime.heap.cursor;
    for (u32 turn = 0;; turn += turn < TURNS) {
        bool thorough = turn == TURNS;
        u64 start = find(thorough ? 0 : UPDATE(add, cursor, count, RELAXED), count, align);
        if (start == NONE) {
            if (thorough)
                return NONE;
            turn = TURNS;
        } else {
            if (thorough)
                STORE(cursor, start + count, RELAXED, DEVICE);
            else
                UPDATE(max, cursor, start + count, RELAXED);
            if (claim(start, start + count))
                return start;
        }
    }
}

u64 allocate_aligned(u64 bytes, u64 align) EXPORT(heap, allocate_aligned);
[[gnu::noinline]] u64 allocate_aligned(u64 bytes, u64 align) {
    GLOBAL struct heap *heap = &runtime.heap;
    if (bytes > heap->granules * GRANULE || __builtin_popcountl(align) != 1)
        return 0;
    u64 count = bytes ? (bytes + GRANULE - 1) / GRANULE : 1;
    u64 start = take(count, (align + GRANULE - 1) / GRANULE);
    if (start == NONE)
        return 0;
    u64 last = start + count - 1;
    UPDATE(or, &heap->last[last / 64], 1ul << last % 64, RELAXED);
    return heap->start + start * GRANULE;
}

u64 allocate(u64 bytes) EXPORT(heap, allocate);
u64 allocate(u64 bytes) {
    return allocate_aligned(bytes, GRANULE);
}

void release(u64 address) EXPORT(heap, release);
[[gnu::noinline]] void release(u64 address) {
    GLOBAL struct heap *heap = &runtime.heap;
    if (!address)
        return;
    u64 start = (address - heap->start) / GRANULE;
    bool in_use = address % GRANULE == 0 && start < heap->granules &&
                  scan(heap->used, start, start + 1, true) == start;
    u64 last = in_use ? scan(heap->last, start, heap->granules, true) : NONE;
    if (last >= heap->granules) {
        fault(BAD_FREE, address);
        return;
    }
    clear(heap->last, last, last + 1);
    clear(heap->used, start, last + 1);
    // Reusing the lowest granules first keeps the top of the heap in one piece.
    UPDATE(min, &heap->cursor, start, RELAXED);
}

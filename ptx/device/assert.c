// A failed `assert`. The host prints a line for each thread that gets here.
#include "channel.h"

struct failure {
    const char *expression, *file, *function;
    u32 line, thread[3];
};

static inline void put_failure(struct record *record, const struct failure *failure) {
    put_string(record, failure->file, ~0ul);
    put_string(record, failure->function, ~0ul);
    put_string(record, failure->expression, ~0ul);
    put_word(record, failure->line);
    put_word(record, __builtin_amdgcn_workgroup_id_x());
    put_word(record, __builtin_amdgcn_workgroup_id_y());
    put_word(record, __builtin_amdgcn_workgroup_id_z());
    put_word(record, failure->thread[0]);
    put_word(record, failure->thread[1]);
    put_word(record, failure->thread[2]);
}

// The size of a character is always 1. `%tid` follows it, which is not always the hardware's.
void fail(const char *, const char *, u32, const char *, u64, u32, u32, u32) EXPORT(assert, fail);
[[gnu::cold, gnu::noinline]] void fail(const char *expression, const char *file, u32 line,
                                       const char *function, [[maybe_unused]] u64 char_size, u32 x,
                                       u32 y, u32 z) {
    struct failure failure = {expression, file, function, line, {x, y, z}};
    struct record record = MEASURING;
    put_failure(&record, &failure);
    if (reserve(&runtime.assertions, &record)) {
        put_failure(&record, &failure);
        publish(&record);
    }
    // Second, so that a host that sees the fault finds its message.
    fault(ASSERTION, 0);
}

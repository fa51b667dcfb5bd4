// A failed `assert`. The host prints a line for each thread that gets here.
#include "channel.h"

static inline void put_failure(struct record *record, const char *expression, const char *file,
                               u32 line, const char *function) {
    put_string(record, file, ~0ul);
    put_string(record, function, ~0ul);
    put_string(record, expression, ~0ul);
    put_word(record, line);
    put_word(record, __builtin_amdgcn_workgroup_id_x());
    put_word(record, __builtin_amdgcn_workgroup_id_y());
    put_word(record, __builtin_amdgcn_workgroup_id_z());
    put_word(record, __builtin_amdgcn_workitem_id_x());
    put_word(record, __builtin_amdgcn_workitem_id_y());
    put_word(record, __builtin_amdgcn_workitem_id_z());
}

// The size of a character is always 1.
void fail(const char *, const char *, u32, const char *, u64) EXPORT(assert, fail);
[[gnu::cold, gnu::noinline]] void fail(const char *expression, const char *file, u32 line,
                                       const char *function, [[maybe_unused]] u64 char_size) {
    struct record record = MEASURING;
    put_failure(&record, expression, file, line, function);
    if (reserve(&runtime.assertions, &record)) {
        put_failure(&record, expression, file, line, function);
        publish(&record);
    }
    // Second, so that a host that sees the fault finds its message.
    fault(ASSERTION, 0);
}

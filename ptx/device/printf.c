// `printf`. The host does the formatting; a thread sends it the format and the arguments.
//
// This reads of a format only what tells the arguments' sizes, and must agree with the driver's
// `format.rs` on that.
#include "channel.h"

enum { NULL_FORMAT = -1, NO_BUFFER = -2 };

// The arguments lie one after another, each aligned to its size.
struct arguments {
    const char *start;
    u64 offset;
    s32 count;
};

static inline u64 take(struct arguments *arguments, u64 size) {
    u64 offset = (arguments->offset + size - 1) & -size;
    arguments->offset = offset + size;
    arguments->count++;
    const char *address = arguments->start + offset;
    return size == 8 ? *(const u64 *)address : *(const u32 *)address;
}

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool is_flag(char c) {
    return c == '-' || c == '+' || c == ' ' || c == '#' || c == '0' || c == '\'';
}

static inline bool is_length(char c) {
    return c == 'h' || c == 'l' || c == 'L' || c == 'q' || c == 'j' || c == 'z' || c == 't';
}

// A width or a precision.
static inline s64 put_number(struct record *record, const char **format,
                             struct arguments *arguments) {
    if (**format == '*') {
        ++*format;
        u64 number = take(arguments, 4);
        put_word(record, number);
        return (s32)number;
    }
    s64 number = 0;
    for (; is_digit(**format); ++*format)
        if (number <= __INT_MAX__)
            number = number * 10 + (**format - '0');
    return number;
}

// Puts the arguments of the conversion whose `%` has been read, and returns its last character.
static inline const char *put_conversion(struct record *record, const char *format,
                                         struct arguments *arguments) {
    while (is_flag(*format))
        format++;
    put_number(record, &format, arguments);
    s64 precision = -1;
    if (*format == '.') {
        format++;
        precision = put_number(record, &format, arguments);
    }
    bool wide = false;
    for (; is_length(*format); format++)
        wide |= *format != 'h';

    switch (*format) {
    case 'c':
        put_word(record, take(arguments, 4));
        break;
    case 'd': case 'i': case 'o': case 'u': case 'x': case 'X':
        put_word(record, take(arguments, wide ? 8 : 4));
        break;
    case 'a': case 'A': case 'e': case 'E': case 'f': case 'F': case 'g': case 'G':
    case 'p': case 'n':
        put_word(record, take(arguments, 8));
        break;
    case 's':
        // A negative precision is none, and as good as endless here.
        put_string(record, (const char *)take(arguments, 8), precision);
        break;
    }
    return format;
}

// Returns how many arguments the format takes.
static inline s32 put_call(struct record *record, const char *format, const char *values) {
    struct arguments arguments = {.start = values};
    put_string(record, format, ~0ul);
    while (*format) {
        if (*format == '%')
            format = put_conversion(record, format + 1, &arguments);
        if (*format)
            format++;
    }
    return arguments.count;
}

s32 print(const char *format, const char *values) EXPORT(printf, print);
[[gnu::noinline]] s32 print(const char *format, const char *values) {
    if (!format)
        return NULL_FORMAT;
    if (!runtime.output.ring)
        return NO_BUFFER;
    struct record record = MEASURING;
    s32 count = put_call(&record, format, values);
    // Under CUDA, no thread would be running after a fault.
    if (!has_faulted() && reserve(&runtime.output, &record)) {
        put_call(&record, format, values);
        publish(&record);
    }
    return count;
}

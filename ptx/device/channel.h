// Writing a record to the host. No thread ever waits for another, or for the host.
#pragma once

#include "runtime.h"

// A record is put twice: first without a ring, to be measured, and then for good.
struct record {
    GLOBAL struct ring *ring;
    u64 capacity;
    u64 start;
    // The words put so far, with the one that will hold the length.
    u64 length;
    // As measured. Another thread may lengthen a string meanwhile.
    u64 room;
};

static const struct record MEASURING = {.length = 1};

static inline void put_word(struct record *record, u64 word) {
    if (record->length < record->room) {
        u64 index = record->start + record->length;
        if (index >= record->capacity)
            index -= record->capacity;
        record->ring->words[index] = word;
    }
    record->length++;
}

// Reads no more than `limit` characters.
static inline void put_string(struct record *record, const char *text, u64 limit) {
    if (!text)
        text = "(null)";
    u64 word = 0;
    for (u64 i = 0; i < limit && text[i]; i++) {
        word |= (u64)(u8)text[i] << i % 8 * 8;
        if (i % 8 == 7) {
            put_word(record, word);
            word = 0;
        }
    }
    put_word(record, word);
}

static inline u64 from_lane(u64 value, u32 lane) {
    u64 high = (u32)__builtin_amdgcn_readlane((u32)(value >> 32), lane);
    return high << 32 | (u32)__builtin_amdgcn_readlane((u32)value, lane);
}

// Finds room for a record that has been measured, and starts it again there.
//
// The lanes that come together take one stretch of the ring, so their records are in lane order.
static inline bool reserve(GLOBAL struct channel *channel, struct record *record) {
    GLOBAL struct ring *ring = channel->ring;
    if (!ring)
        return false;
    u64 capacity = channel->capacity, length = record->length;
    u64 lanes = __builtin_amdgcn_read_exec();
    u32 own = __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0));
    u32 leader = __builtin_ctzl(lanes);

    bool fits, claimed;
    u64 start;
    do {
        u64 first = from_lane(LOAD(&channel->reserved, RELAXED, DEVICE), leader);
        u64 limit = from_lane(LOAD(&ring->consumed, ACQUIRE, SYSTEM), leader) + capacity;
        u64 end = first;
        fits = false;
        for (u64 rest = lanes; rest; rest &= rest - 1) {
            u32 lane = __builtin_ctzl(rest);
            u64 next = end + from_lane(length, lane);
            if (next > limit)
                break;
            if (lane == own) {
                start = end;
                fits = true;
            }
            end = next;
        }
        claimed = end == first;
        if (!claimed && own == leader)
            claimed = COMPARE_AND_SWAP(&channel->reserved, &first, end, RELAXED);
    } while (!from_lane(claimed, leader));

    if (!fits) {
        STORE(&ring->overflowed, 1, RELAXED, SYSTEM);
        return false;
    }
    *record = (struct record){ring, capacity, start % capacity, .length = 1, .room = length};
    return true;
}

static inline void publish(const struct record *record) {
    STORE(&record->ring->words[record->start], record->room, RELEASE, SYSTEM);
}

/* Sequences: the packets of one writer, with the state that each leaves for the next. */
#ifndef TK_FORMATS_PERFETTO_READ_SEQUENCES_H
#define TK_FORMATS_PERFETTO_READ_SEQUENCES_H

#include "formats/perfetto/read/reading.h"

typedef struct tk_pb_interned {
    tk_str value;     /* the text, or the whole entry in a table of messages */
    const char *copy; /* in the batch of that number */
    uint64_t number;  /* for a call stack, the id of its frame instead */
} tk_pb_interned;

/* The running totals of old deltas. */
typedef struct tk_pb_bases {
    int64_t time_us;
    int64_t thread_time_us;
    int64_t instructions;
    bool is_known;
} tk_pb_bases;

struct tk_pb_sequence {
    uint64_t key;
    uint64_t gaps; /* as many as it has been told of */
    bool has_packets;
    bool has_been_cleared;
    bool is_valid;
    bool may_lack_values; /* damage since the last clear may have taken definitions and steps */

    /* Until the next clear. */
    tk_word_map interned; /* by tk_pb_interned_key */
    tk_arena arena;
    tk_word_map totals; /* of incremental counters, by track */
    tk_pb_bases bases;
    uint32_t default_clock;
    uint64_t default_track;
    tk_pb_words extra_tracks[2]; /* of integers, and of doubles */

    tk_pb_sequence_clocks clocks;
    bool has_thread; /* the one that was last described */
    int64_t pid;
    int64_t tid;
    tk_pb_track *last_track;
    uint64_t last_uuid;
};

/*
 * Sets the packet's sequence, and applies what it says of clears, losses, defaults, interned data
 * and clocks. False if it needs state that the sequence lacks, or there is no memory.
 */
bool tk_pb_enter_sequence(tk_pb_reading *reading, tk_pb_packet *packet);

/* Ids are small, or else hashes. */
static inline uint64_t tk_pb_interned_key(uint32_t table, uint64_t iid)
{
    return iid + table * UINT64_C(0x9e3779b97f4a7c15);
}

/* `table` is a field of InternedData. An id that is not defined gives NULL, and is a fault. */
TK_ALWAYS_INLINE tk_pb_interned *tk_pb_look_up(tk_pb_reading *reading, tk_pb_sequence *sequence,
                                               uint32_t table, uint64_t iid)
{
    tk_pb_interned *entry = tk_word_map_find(&sequence->interned, tk_pb_interned_key(table, iid));
    reading->lacks_value |= !entry;
    return entry;
}

/* Its value until the next packet, without `data` if it is not defined. */
static inline tk_str tk_pb_interned_value(tk_pb_reading *reading, tk_pb_sequence *sequence,
                                          uint32_t table, uint64_t iid)
{
    const tk_pb_interned *entry = tk_pb_look_up(reading, sequence, table, iid);
    return entry ? entry->value : (tk_str){0};
}

/* Likewise, but in the batch, which gets one copy however often it is used. */
TK_ALWAYS_INLINE tk_str tk_pb_interned_text(tk_pb_reading *reading, tk_pb_sequence *sequence,
                                            uint32_t table, uint64_t iid)
{
    tk_pb_interned *entry = tk_pb_look_up(reading, sequence, table, iid);
    if (TK_UNLIKELY(!entry))
        return (tk_str){0};
    if (TK_UNLIKELY(entry->number != reading->batch_number)) {
        tk_str copy = tk_pb_copy(reading, entry->value);
        if (reading->batch->arena.failed)
            return copy;
        entry->copy = copy.data;
        entry->number = reading->batch_number;
    }
    return (tk_str){entry->copy, entry->value.size, entry->value.hash};
}

/* Whether damage, in the packet at hand or before it, forbids giving its event. */
static inline bool tk_pb_is_lost(const tk_pb_reading *reading, const tk_pb_sequence *sequence)
{
    return reading->is_broken || (reading->lacks_value && sequence->may_lack_values);
}

/* For an event that is skipped for want of state, which either damage or the producer has lost. */
static inline void tk_pb_report_no_state(tk_pb_reading *reading, const tk_pb_sequence *sequence)
{
    tk_pb_diagnose(reading, sequence->may_lack_values ? TK_PB_FAULT(LOST_DEFINITION)
                                                      : TK_PB_FAULT(NO_STATE));
}

void tk_pb_free_sequences(tk_pb_reading *reading);

#endif

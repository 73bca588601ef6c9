/* Sequences: the packets of one writer, with the state that each leaves for the next. */
#ifndef TK_FORMATS_PERFETTO_READ_SEQUENCES_H
#define TK_FORMATS_PERFETTO_READ_SEQUENCES_H

#include "formats/perfetto/read/reading.h"

typedef struct tk_pb_interned {
    tk_str value;     /* the text, or the whole entry in a table of messages */
    const char *copy; /* in the batch of that number */
    uint64_t number;  /* for a call stack, the id of its frame instead */
} tk_pb_interned;

typedef TK_ARRAY(tk_pb_interned) tk_pb_entries;

typedef struct tk_pb_recent_track {
    uint64_t uuid;
    tk_pb_track *track;
} tk_pb_recent_track;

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
    bool is_own;          /* tracekit wrote it, in the order of the events that it was given */
    bool may_lack_values; /* damage since the last clear may have taken definitions and steps */

    /* Until the next clear. */
    tk_pb_entries dense[TK_PB_INTERNED_SOURCE_LOCATIONS + 1]; /* see tk_pb_dense_table */
    tk_word_map interned;                                     /* the rest, by tk_pb_interned_key */
    tk_arena arena;
    tk_word_map totals; /* of incremental counters, by track */
    tk_arg *last_total; /* in `totals`, or NULL; that of `last_counter` */
    tk_pb_track *last_counter;
    tk_pb_bases bases;
    uint32_t default_clock;
    uint64_t default_track;
    tk_pb_words extra_tracks[2]; /* of integers, and of doubles */

    tk_pb_sequence_clocks clocks;
    bool has_thread; /* the one that was last described */
    int64_t pid;
    int64_t tid;
    tk_pb_recent_track last_track;
    tk_pb_recent_track last_extra_track;
};

/* Steps the clock if it is incremental, and gives the packet its time on a clock of the machine. */
TK_ALWAYS_INLINE void tk_pb_leave_sequence_clock(tk_pb_sequence *sequence, tk_pb_packet *packet)
{
    tk_pb_sequence_clock *clock = tk_pb_find_sequence_clock(&sequence->clocks, packet->clock_id);
    if (TK_UNLIKELY(!clock)) {
        packet->has_lost_clock = sequence->may_lack_values;
        return;
    }
    uint64_t value = packet->timestamp + (clock->is_incremental ? clock->last : 0);
    if (TK_LIKELY(!packet->snapshot.data))
        clock->last = value;
    packet->timestamp = value * clock->unit + clock->offset;
    packet->clock_id = clock->base_id;
    packet->is_in_nanoseconds = true;
    packet->has_lost_clock = clock->is_lost;
}

/* The part of the next call for a packet that has another sequence, or changes its state. */
bool tk_pb_update_sequence(tk_pb_reading *reading, tk_pb_packet *packet, uint64_t key);

/*
 * Sets the packet's sequence, and applies what it says of clears, losses, defaults, interned data
 * and clocks. False if it needs state that the sequence lacks, or there is no memory.
 */
TK_ALWAYS_INLINE bool tk_pb_enter_sequence(tk_pb_reading *reading, tk_pb_packet *packet)
{
    uint64_t key = (uint64_t)packet->machine_id << 32 | packet->sequence_id;
    packet->sequence = reading->last_sequence;
    if (TK_UNLIKELY(!packet->sequence || packet->sequence->key != key ||
                    packet->sequence->gaps != reading->gaps ||
                    (packet->flags & TK_PB_SEQUENCE_CLEARED) || packet->follows_loss ||
                    ((uintptr_t)packet->interned.data | (uintptr_t)packet->defaults.data |
                     (uintptr_t)packet->snapshot.data)) &&
        !tk_pb_update_sequence(reading, packet, key))
        return false;
    tk_pb_sequence *sequence = packet->sequence;
    if (TK_UNLIKELY(!sequence->is_valid && (packet->flags & TK_PB_SEQUENCE_NEEDS_STATE)))
        return false;
    if (!packet->clock_id)
        packet->clock_id = sequence->default_clock;
    if (tk_pb_is_sequence_clock(packet->clock_id) && packet->has_timestamp)
        tk_pb_leave_sequence_clock(sequence, packet);
    return true;
}

/* The tables that most events use keep ids that count from 1 in arrays. Others give -1. */
static inline int tk_pb_dense_table(uint32_t table)
{
    return table <= TK_PB_INTERNED_SOURCE_LOCATIONS ? (int)table
           : table == TK_PB_INTERNED_STRING_VALUES  ? 0
                                                    : -1;
}

/* Ids are small, or else hashes. */
static inline uint64_t tk_pb_interned_key(uint32_t table, uint64_t iid)
{
    return iid + table * UINT64_C(0x9e3779b97f4a7c15);
}

/* `table` is a field of InternedData. NULL if the id is not defined. */
TK_ALWAYS_INLINE tk_pb_interned *tk_pb_find_interned(tk_pb_sequence *sequence, uint32_t table,
                                                     uint64_t iid)
{
    int dense = tk_pb_dense_table(table);
    if (dense >= 0 && TK_LIKELY(iid - 1 < sequence->dense[dense].count))
        return &sequence->dense[dense].items[iid - 1];
    return tk_word_map_find(&sequence->interned, tk_pb_interned_key(table, iid));
}

/* Likewise, but such an id is a fault. */
TK_ALWAYS_INLINE tk_pb_interned *tk_pb_look_up(tk_pb_reading *reading, tk_pb_sequence *sequence,
                                               uint32_t table, uint64_t iid)
{
    tk_pb_interned *entry = tk_pb_find_interned(sequence, table, iid);
    if (TK_UNLIKELY(!entry))
        reading->lacks_value = true;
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

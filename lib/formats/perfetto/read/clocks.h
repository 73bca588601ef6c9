/* Bringing the times of all clocks onto the trace's, through the snapshots that tie them. */
#ifndef TK_FORMATS_PERFETTO_READ_CLOCKS_H
#define TK_FORMATS_PERFETTO_READ_CLOCKS_H

#include "base/array.h"
#include "formats/perfetto/read/wire.h"

struct tk_pb_reading;
struct tk_pb_packet;

/* A clock of one sequence, as its latest snapshot ties it to a clock of the machine. */
typedef struct tk_pb_sequence_clock {
    uint32_t id;
    uint32_t base_id; /* its own id if there is no such clock */
    uint64_t unit;
    uint64_t last; /* in that unit */
    uint64_t offset;
    bool is_incremental;
    bool is_lost;
} tk_pb_sequence_clock;

typedef TK_ARRAY(tk_pb_sequence_clock) tk_pb_sequence_clocks;

/* An offset to the trace's clock, and the times for which it holds. */
typedef struct tk_pb_conversion {
    uint64_t clock; /* its machine and id; 0 for none */
    int64_t first;
    int64_t last;
    uint64_t offset;
} tk_pb_conversion;

/* All zeros at first. */
typedef struct tk_pb_trace_clock {
    uint32_t id; /* 0 until a snapshot names it, or it is used */
    uint64_t snapshots;
    bool has_all_snapshots;
    bool has_units; /* some clock of a machine does not count nanoseconds */
    tk_pb_conversion recent;
    bool has_unix_base;
    int64_t unix_base; /* the Unix time of its time 0 */
} tk_pb_trace_clock;

static inline bool tk_pb_is_sequence_clock(uint32_t id)
{
    return id >= TK_PB_FIRST_SEQUENCE_CLOCK && id <= TK_PB_LAST_SEQUENCE_CLOCK;
}

void tk_pb_read_snapshot(struct tk_pb_reading *reading, const struct tk_pb_packet *packet);

static inline tk_pb_sequence_clock *tk_pb_find_sequence_clock(tk_pb_sequence_clocks *clocks,
                                                              uint32_t id)
{
    for (size_t index = 0; index < clocks->count; index++) {
        if (TK_LIKELY(clocks->items[index].id == id))
            return &clocks->items[index];
    }
    return NULL;
}

/* Incremental clocks tell no time from now until their next snapshot. */
void tk_pb_lose_steps(tk_pb_sequence_clocks *clocks);

/*
 * Moves nanoseconds on a clock of the packet's machine onto the trace's clock. False, with the time
 * as it was, if no snapshot so far ties the two.
 */
bool tk_pb_convert_time(struct tk_pb_reading *reading, const struct tk_pb_packet *packet,
                        uint32_t clock_id, int64_t *time);

/* See tk_pb_packet_time. */
bool tk_pb_find_packet_time(struct tk_pb_reading *reading, const struct tk_pb_packet *packet,
                            int64_t *time);

void tk_pb_free_clocks(struct tk_pb_reading *reading);

#endif

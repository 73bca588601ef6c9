/* The state of the decoder, which all its parts share. */
#ifndef TK_FORMATS_PERFETTO_READ_READING_H
#define TK_FORMATS_PERFETTO_READ_READING_H

#include "base/map.h"
#include "base/word_map.h"
#include "formats/perfetto/faults.h"
#include "formats/perfetto/read/clocks.h"
#include "formats/perfetto/read/framing.h"
#include "formats/perfetto/read/schema.h"
#include "model/decoder.h"

typedef struct tk_pb_sequence tk_pb_sequence;
typedef struct tk_pb_track tk_pb_track;
typedef TK_ARRAY(uint64_t) tk_pb_words;

/* A packet's own fields. Absent bytes have no `data`. All last until the next packet. */
typedef struct tk_pb_packet {
    tk_str bytes;
    tk_pb_field payload; /* a tag of 0 if there is none */
    /* These may stand beside a payload. */
    tk_str private_data;
    tk_str interned;
    tk_str defaults;
    tk_str snapshot;
    tk_str track_descriptor;

    tk_pb_sequence *sequence;
    uint64_t timestamp; /* for a time on the trace's clock, call tk_pb_packet_time */
    uint32_t clock_id;
    uint32_t sequence_id;
    uint32_t machine_id;
    uint32_t flags;
    bool has_timestamp;
    bool follows_loss;
    bool is_first;
    bool is_in_nanoseconds; /* it has been moved from a clock of the sequence */
    bool has_lost_clock;    /* its clock's last value may have been in a damaged part */
} tk_pb_packet;

/* The lists of the track event at hand. */
typedef enum tk_pb_event_list {
    TK_PB_LIST_FLOWS,
    TK_PB_LIST_TERMINATING_FLOWS,
    TK_PB_LIST_EXTRA_VALUES, /* each kind of value is followed by its tracks */
    TK_PB_LIST_EXTRA_TRACKS,
    TK_PB_LIST_EXTRA_DOUBLES,
    TK_PB_LIST_EXTRA_DOUBLE_TRACKS,
    TK_PB_EVENT_LISTS
} tk_pb_event_list;

typedef struct tk_pb_reading {
    tk_decoder decoder;
    const char *name;
    const tk_options *options;
    tk_pb_stream stream;
    tk_pb_framer framer;
    tk_budget budget; /* of all tables */
    tk_arena kept;    /* what lasts as long as the decoder */
    bool has_begun;
    bool has_ended;
    bool is_cut; /* and that has been reported */

    /* Of tracekit's own packets: see private.c. */
    struct tk_pb_section *section; /* once there are any */
    bool reads_notes;              /* the latest section is of this version */
    bool has_met_newer_version;

    /* Of the current call of `decode`. */
    tk_batch *batch;
    uint64_t batch_number;
    tk_error *error;

    tk_word_map sequences; /* pointers, by machine and id */
    tk_pb_sequence *last_sequence;
    uint64_t gaps;          /* the places so far where damage may have taken packets */
    bool clears_repeatedly; /* so a gap may hide a clear */
    tk_word_map clocks;     /* see clocks.c */
    tk_pb_trace_clock trace_clock;
    tk_word_map tracks;   /* pointers, by uuid */
    tk_word_map subjects; /* what is known of threads, processes and counters: see tracks.c */
    tk_map names;
    bool ranks_processes;
    bool ranks_threads;
    tk_pb_schema schema;

    struct tk_pb_ftrace *ftrace; /* once it is needed */

    bool has_looked_ahead;
    TK_ARRAY(tk_str) later_snapshots; /* whole packets, which the look ahead has found */

    /* For the end of the file. */
    tk_map metadata;    /* JSON text, by key */
    tk_word_map frames; /* the ids of stack frames, by their parents and names */
    tk_spool *frame_text;
    uint64_t frame_text_given;
    tk_word_map unread; /* counts, by the number of the payload */
    uint64_t first_unread;

    /* Of the packet at hand. */
    bool is_broken;   /* a message within it does not parse */
    bool lacks_value; /* it uses an interned id that is not defined */
    TK_ARRAY(tk_arg) args;
    size_t arg_bytes;
    TK_ARRAY(tk_pb_field) fields; /* a stack: see typed_fields.c */
    tk_pb_words lists[TK_PB_EVENT_LISTS];
    tk_buffer text;
} tk_pb_reading;

/* Passes on what was allocated, and fails the reading if that is NULL. */
static inline void *tk_pb_check(tk_pb_reading *reading, void *memory)
{
    if (TK_UNLIKELY(!memory))
        tk_fail_memory(reading->error);
    return memory;
}

/* A packet in a compressed one has the place of that. */
static inline tk_place tk_pb_place(const tk_pb_reading *reading)
{
    return (tk_place){.offset = tk_pb_frame_offset(&reading->framer)};
}

void tk_pb_diagnose(tk_pb_reading *reading, const tk_fault *fault);
void tk_pb_diagnose_at(tk_pb_reading *reading, const tk_fault *fault, tk_place place);

/* A new, last event of the batch, valid until the next is added. NULL if there is no memory. */
TK_ALWAYS_INLINE tk_event *tk_pb_add_event(tk_pb_reading *reading, char phase)
{
    tk_batch *batch = reading->batch;
    if (TK_UNLIKELY(!TK_RESERVE(batch->events, 1)))
        return tk_pb_check(reading, NULL);
    tk_event *event = &batch->events.items[batch->events.count++];
    tk_event_start(event, tk_pb_place(reading));
    event->phase = phase;
    return event;
}

/* Notes a fault in a string that an event will have. */
void tk_pb_check_text(tk_pb_reading *reading, tk_str text);

/* A copy in the batch. */
TK_ALWAYS_INLINE tk_str tk_pb_copy(tk_pb_reading *reading, tk_str text)
{
    if (TK_UNLIKELY(reading->options->as_displayed))
        tk_pb_check_text(reading, text);
    return tk_arena_copy(&reading->batch->arena, text);
}

/* Marks the packet as broken unless the cursor has come to the end of its message. */
static inline void tk_pb_close(tk_pb_reading *reading, tk_pb_cursor fields)
{
    reading->is_broken |= !tk_pb_at_end(fields);
}

bool tk_pb_fail_count(tk_pb_reading *reading, const char *what);

/* Whether a packet may have one more of something that takes far more memory than bytes. */
static inline bool tk_pb_check_count(tk_pb_reading *reading, size_t count, const char *what)
{
    return TK_LIKELY(count < TK_MOST_ARGS) || tk_pb_fail_count(reading, what);
}

/* The time of a packet that has a timestamp. False, after a fault, if damage has taken it. */
TK_ALWAYS_INLINE bool tk_pb_packet_time(tk_pb_reading *reading, const tk_pb_packet *packet,
                                        int64_t *time)
{
    const tk_pb_trace_clock *trace = &reading->trace_clock;
    if (TK_UNLIKELY(packet->has_lost_clock ||
                    (packet->clock_id && (packet->clock_id != trace->id || trace->has_units))))
        return tk_pb_find_packet_time(reading, packet, time);
    *time = (int64_t)packet->timestamp;
    return true;
}

/* Each machine has its own pids. */
static inline int64_t tk_pb_pid(const tk_pb_packet *packet, uint64_t value)
{
    return (int32_t)value + ((int64_t)(packet->machine_id & INT32_MAX) << 32);
}

/* packet.c: false if the fields do not end where the bytes do. */
bool tk_pb_parse_packet(tk_str bytes, tk_pb_packet *packet);

/* Reads packets until the batch is full, there is an error, or another kind of frame comes. */
tk_pb_frame tk_pb_read_packets(tk_pb_reading *reading);

/*
 * look_ahead.c: reads the descriptors and snapshots in the rest of the input, for an event that
 * cannot do without. False if that has been done already, or the input must be read as it arrives.
 */
bool tk_pb_look_ahead(tk_pb_reading *reading);

/* unread.c: counts a payload that is left out, and at the end says what was. */
void tk_pb_count_unread(tk_pb_reading *reading, uint32_t payload_number);
void tk_pb_report_unread(tk_pb_reading *reading);

#endif

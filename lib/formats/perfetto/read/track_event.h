/* Track events: slices, instants, counters and states, in today's form and the legacy one. */
#ifndef TK_FORMATS_PERFETTO_READ_TRACK_EVENT_H
#define TK_FORMATS_PERFETTO_READ_TRACK_EVENT_H

#include "formats/perfetto/read/tracks.h"

enum {
    TK_PB_MOST_FIELDS = 16,
    TK_PB_FLOW_LISTS = 1 << TK_PB_LIST_FLOWS | 1 << TK_PB_LIST_TERMINATING_FLOWS,
    TK_PB_EXTRA_LISTS = (1 << TK_PB_EVENT_LISTS) - 1 - TK_PB_FLOW_LISTS
};

/* A track event while it is read. Its arguments and lists are in the reading. */
typedef struct tk_pb_event {
    const tk_pb_packet *packet;
    tk_str name; /* in the batch, or without `data` */
    tk_str category;
    tk_str legacy;
    uint64_t type;
    uint64_t track_uuid;
    int64_t time;
    uint64_t counter_value;
    uint32_t categories;  /* how many it has */
    uint8_t counter_type; /* a tracekit_type */
    bool has_track;
    bool has_time;
    bool has_old_times;
    uint8_t lists; /* a bit for each that it has; the others are empty */
    bool has_stack;
} tk_pb_event;

/* The fields of the event that it becomes. */
typedef struct tk_pb_fields {
    tk_arg items[TK_PB_MOST_FIELDS];
    uint32_t count;
} tk_pb_fields;

static inline void tk_pb_add_field(tk_pb_fields *fields, tk_arg field)
{
    tk_arg *same = tk_find(fields->items, fields->count, field.key);
    *(same ? same : &fields->items[fields->count++]) = field;
}

/* What a LegacyEvent says beside its fields. */
typedef struct tk_pb_legacy {
    char phase;      /* 0 if it gives none */
    char flow_phase; /* what its "bind_id" amounts to, or 0 */
    bool has_duration;
    bool has_pid;
    bool has_tid;
    uint64_t flow_id;
    int64_t duration;
    int64_t pid;
    int64_t tid;
} tk_pb_legacy;

void tk_pb_read_track_event(tk_pb_reading *reading, const tk_pb_packet *packet);

/* legacy.c */
void tk_pb_read_legacy(tk_pb_reading *reading, tk_pb_event *event, tk_pb_legacy *legacy,
                       tk_pb_fields *fields);

/* Applies the times in the event itself. False, after a fault, if its own is lost. */
bool tk_pb_read_old_times(tk_pb_reading *reading, tk_pb_event *event, tk_pb_fields *fields);

/* counters.c */
void tk_pb_give_sample(tk_pb_reading *reading, const tk_pb_event *event, tk_pb_track *track);

/* Thread time and instructions become fields, and other values samples. */
void tk_pb_read_extra_counters(tk_pb_reading *reading, const tk_pb_event *event,
                               tk_pb_fields *fields);

#endif

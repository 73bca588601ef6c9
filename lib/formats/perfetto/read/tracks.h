/*
 * Tracks, and the threads that their events are given. A track that is not a thread's own becomes
 * a made-up thread of its process, which keeps its name, its nesting and its flows.
 */
#ifndef TK_FORMATS_PERFETTO_READ_TRACKS_H
#define TK_FORMATS_PERFETTO_READ_TRACKS_H

#include "formats/perfetto/read/sequences.h"

typedef enum tk_pb_track_kind {
    TK_PB_KIND_UNDESCRIBED,
    TK_PB_KIND_PLAIN,
    TK_PB_KIND_PROCESS,
    TK_PB_KIND_THREAD,
    TK_PB_KIND_COUNTER,
    TK_PB_KIND_STATE
} tk_pb_track_kind;

typedef struct tk_pb_counter {
    tk_str category;
    tk_str batch_name; /* copies in the batch of that number */
    tk_str batch_category;
    uint64_t batch;
    int64_t multiplier;
    uint8_t type;
    bool is_incremental;
    bool is_named;
    bool needs_id; /* its process has another counter of its name */
} tk_pb_counter;

struct tk_pb_track {
    uint64_t uuid; /* as tk_pb_find_track takes it, with the machine mixed in */
    uint64_t parent;
    int64_t pid; /* with `is_placed`, or of a process or thread */
    int64_t tid; /* with `has_thread`; for a counter, its owner's if `is_of_thread` */
    tk_str name; /* lasts as long as the decoder */
    tk_pb_counter *counter;
    int32_t rank;
    uint8_t kind;
    uint8_t merge_behavior;
    bool is_announced; /* the reading has passed a descriptor, and not only looked ahead */
    bool is_placed;
    bool is_of_thread;
    bool has_thread;
    bool has_open_state;
};

/* The track of that uuid, in its process. NULL if there is no memory. */
tk_pb_track *tk_pb_find_track(tk_pb_reading *reading, const tk_pb_packet *packet, uint64_t uuid);

TK_ALWAYS_INLINE tk_pb_track *tk_pb_find_track_again(tk_pb_reading *reading,
                                                     const tk_pb_packet *packet, uint64_t uuid,
                                                     tk_pb_recent_track *recent)
{
    if (TK_UNLIKELY(recent->uuid != uuid || !recent->track))
        *recent = (tk_pb_recent_track){uuid, tk_pb_find_track(reading, packet, uuid)};
    return recent->track;
}

/* Gives a track that lacks `has_thread` a made-up one, with the event's name if it has none. */
void tk_pb_make_thread(tk_pb_reading *reading, tk_pb_track *track, tk_str event_name);

/* Names the track's process if that is made up. */
void tk_pb_name_owner(tk_pb_reading *reading, const tk_pb_track *track);

/* A copy that lasts as long as the decoder. Equal names share it. */
tk_str tk_pb_keep_name(tk_pb_reading *reading, tk_str name);

/* From a CounterDescriptor. False if there is no memory. */
bool tk_pb_define_counter(tk_pb_reading *reading, tk_pb_track *track, tk_str bytes);

/* Whether the track is the first of its process to ask for that name for its counter. */
bool tk_pb_claim_counter_name(tk_pb_reading *reading, const tk_pb_track *track);

void tk_pb_read_track_descriptor(tk_pb_reading *reading, const tk_pb_packet *packet);

/* Of a descriptor further on in the file, takes only where its track belongs. */
void tk_pb_foresee_track(tk_pb_reading *reading, const tk_pb_packet *packet);

#endif

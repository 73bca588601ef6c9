/* The tracks that viewers see: processes, threads, lanes and counters, and their descriptors. */
#ifndef TK_FORMATS_PERFETTO_WRITE_TRACKS_H
#define TK_FORMATS_PERFETTO_WRITE_TRACKS_H

#include "formats/display/ids.h"
#include "formats/display/layout.h"
#include "formats/perfetto/write/sequence.h"

/* All zeros is a track that has not been described. */
typedef struct tk_pb_shown_track {
    uint64_t uuid;
    uint32_t section; /* the last in which a note has told a reader its ids */
    tk_id pid;        /* as that note spells them */
    tk_id tid;
} tk_pb_shown_track;

/* What the tracks of threads and of processes have alike. */
typedef struct tk_pb_owner {
    tk_pb_shown_track track;
    uint32_t shown_id;
    int32_t rank;
    bool has_rank;
    bool is_stale; /* metadata has changed it since it was last described */
} tk_pb_owner;

/* The encoder's data in a thread of the timeline. */
typedef struct tk_pb_thread {
    tk_pb_owner owner;
    TK_ARRAY(tk_pb_shown_track) lanes; /* from lane 1 on */

    /* What viewers have on the thread's own track: see display.c. */
    int64_t open_begins;
    int64_t split_until; /* the latest end of a split span */
    int64_t last_split;  /* the end of the slice that started last, if that is split; else 0 */
} tk_pb_thread;

typedef struct tk_pb_tracks {
    tk_pb_output *output;
    tk_layout layout;
    tk_shown_ids ids;
    uint64_t count;
    tk_pb_shown_track global;
    tk_map counters;               /* by process, id, name and key */
    tk_pb_shown_track any_counter; /* stands for those that the table has no room for */
    TK_ARRAY(tk_thread *) stale;
    tk_buffer name;
    bool has_ranks;
} tk_pb_tracks;

/* `tracks` is all zeros. */
void tk_pb_tracks_start(tk_pb_tracks *tracks, tk_pb_output *output, size_t slice_size);
void tk_pb_tracks_free(tk_pb_tracks *tracks);

/* Takes the names, labels and ranks that metadata gives, and writes nothing of them yet. */
void tk_pb_take_metadata(tk_pb_tracks *tracks, const tk_event *metadata);

/* Writes them. Viewers keep only a track's first rank, so this waits as long as it can. */
void tk_pb_describe_stale(tk_pb_tracks *tracks);

/* The ids by which viewers know the event's thread. False if there is no memory. */
bool tk_pb_shown_ids(tk_pb_tracks *tracks, const tk_event *event, uint32_t *pid, uint32_t *tid);

/*
 * These give the track for an event of that thread, and describe it first if need be. It lasts
 * until the next call. NULL if there is no memory.
 */

const tk_pb_shown_track *tk_pb_describe_lane(tk_pb_tracks *tracks, tk_thread *thread, unsigned lane,
                                             const tk_event *event);

TK_ALWAYS_INLINE const tk_pb_shown_track *tk_pb_lane_track(tk_pb_tracks *tracks, tk_thread *thread,
                                                           unsigned lane, const tk_event *event)
{
    const tk_pb_shown_track *own = &TK_DATA(tk_pb_thread, thread)->owner.track;
    return TK_LIKELY(lane == 0 && own->section == tracks->output->section)
               ? own
               : tk_pb_describe_lane(tracks, thread, lane, event);
}

const tk_pb_shown_track *tk_pb_process_track(tk_pb_tracks *tracks, tk_thread *thread,
                                             const tk_event *event);
const tk_pb_shown_track *tk_pb_global_track(tk_pb_tracks *tracks, tk_thread *thread,
                                            const tk_event *event);
const tk_pb_shown_track *tk_pb_counter_track(tk_pb_tracks *tracks, tk_thread *thread,
                                             const tk_event *event, tk_str key);

#endif

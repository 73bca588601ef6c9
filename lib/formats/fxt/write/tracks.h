/*
 * The threads that viewers see. They cut ids to 32 bits and need spans to nest, so other ids get a
 * substitute, and overlapping spans get further threads.
 */
#ifndef TK_FORMATS_FXT_WRITE_TRACKS_H
#define TK_FORMATS_FXT_WRITE_TRACKS_H

#include "formats/fxt/write/notes.h"
#include "model/lanes.h"
#include "model/threads.h"

/* What few threads need. */
typedef struct tk_fxt_track_extras {
    TK_ARRAY(tk_shown_thread) lanes;  /* from lane 1 on */
    TK_ARRAY(uint64_t) waiting_flows; /* which end in the thread's next slice */
} tk_fxt_track_extras;

typedef struct tk_fxt_last_slice {
    int64_t time;
    tk_fxt_event_type type;
    unsigned lane;
} tk_fxt_last_slice;

typedef struct tk_fxt_track {
    tk_shown_thread shown;
    tk_fxt_last_slice last_slice;
    int64_t open_begins;
    tk_lanes lanes;
    tk_fxt_track_extras *extras;
    tk_str name;
    bool is_known;
} tk_fxt_track;

typedef struct tk_fxt_tracks {
    tk_notes *notes;
    tk_threads threads;
    tk_threads processes;
    tk_arena names;
    uint32_t substitutes;
    tk_fxt_track only; /* of an event that stands alone, which needs no table */
} tk_fxt_tracks;

void tk_fxt_tracks_start(tk_fxt_tracks *tracks, tk_notes *notes);

/*
 * All of these may write records, so they come before the note of the event at hand. Where there is
 * no memory they give NULL or false.
 */

bool tk_fxt_track_introduce(tk_fxt_tracks *tracks, tk_fxt_track *track, const tk_event *event,
                            bool is_named);

TK_ALWAYS_INLINE tk_fxt_track *tk_fxt_track_find(tk_fxt_tracks *tracks, const tk_event *event)
{
    return tracks->notes->records->has_tables ? tk_thread_of(&tracks->threads, event)
                                              : &tracks->only;
}

TK_ALWAYS_INLINE tk_fxt_track *tk_fxt_track_of(tk_fxt_tracks *tracks, const tk_event *event)
{
    tk_fxt_track *track = tk_fxt_track_find(tracks, event);
    if (TK_UNLIKELY(track && !track->is_known) &&
        !tk_fxt_track_introduce(tracks, track, event, false))
        return NULL;
    return track;
}

/* For an event that gives the name, which is then not made up. */
tk_fxt_track *tk_fxt_track_named(tk_fxt_tracks *tracks, const tk_event *event, tk_str name);
bool tk_fxt_process_named(tk_fxt_tracks *tracks, const tk_event *event, uint32_t *shown_pid);

/* For a lane other than 0. */
tk_shown_thread *tk_fxt_track_lane(tk_fxt_tracks *tracks, tk_fxt_track *track, unsigned lane);

tk_fxt_track_extras *tk_fxt_track_extras_of(tk_fxt_track *track);

void tk_fxt_tracks_free(tk_fxt_tracks *tracks);

#endif

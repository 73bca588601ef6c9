/*
 * The threads that viewers see. They cut ids to 32 bits and need spans to nest, so other ids get a
 * substitute, and each lane gets a further thread.
 */
#ifndef TK_FORMATS_FXT_WRITE_TRACKS_H
#define TK_FORMATS_FXT_WRITE_TRACKS_H

#include "formats/display/ids.h"
#include "formats/display/layout.h"
#include "formats/fxt/write/placement.h"

/* A flow can fan out from one of so many recent points. */
#define TK_FXT_FLOW_SOURCES (1 << 16)

/* The encoder's data in a thread of the timeline. */
typedef struct tk_fxt_track {
    tk_shown_thread shown;
    TK_ARRAY(tk_shown_thread) lanes; /* from lane 1 on */
    int64_t open_begins;             /* that viewers see on lane 0 */
    bool is_known;
    bool has_events; /* with a time, other than ends */
} tk_fxt_track;

typedef struct tk_fxt_tracks {
    tk_placements *out;
    bool stands_alone; /* nothing is remembered from one event to the next */
    tk_shown_ids ids;
    tk_layout layout;
    tk_threads processes;
} tk_fxt_tracks;

void tk_fxt_tracks_start(tk_fxt_tracks *tracks, size_t slice_size);

/* These need no freeing. */
void tk_fxt_tracks_start_alone(tk_fxt_tracks *tracks, tk_placements *out);

/*
 * The rest return false if there is no memory. They may place names, so they come before the event
 * at hand. An id that loses its place becomes the name, unless `is_named`.
 */

bool tk_fxt_show_process(tk_fxt_tracks *tracks, const tk_event *event, bool is_named,
                         uint32_t *pid);
bool tk_fxt_show_thread(tk_fxt_tracks *tracks, const tk_event *event, bool is_named,
                        tk_fxt_track *track);

/* For the event that names a thread. Its lanes get that name if it `names_lanes`. */
bool tk_fxt_show_named_thread(tk_fxt_tracks *tracks, const tk_event *metadata, bool names_lanes,
                              tk_shown_thread *shown);

/* For a lane other than 0. */
bool tk_fxt_show_lane(tk_fxt_tracks *tracks, tk_thread *thread, unsigned lane,
                      tk_shown_thread *shown);

/* For one of FXT's own records, whose ids are numbers or absent. */
bool tk_fxt_place_native(tk_fxt_tracks *tracks, const tk_event *event);

void tk_fxt_tracks_free(tk_fxt_tracks *tracks);

#endif

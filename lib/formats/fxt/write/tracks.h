/*
 * The threads that viewers see. They cut ids to 32 bits and need spans to nest, so other ids get a
 * substitute, and each lane gets a further thread.
 */
#ifndef TK_FORMATS_FXT_WRITE_TRACKS_H
#define TK_FORMATS_FXT_WRITE_TRACKS_H

#include "formats/fxt/write/notes.h"
#include "timeline/step.h"

/* A flow can fan out from one of so many recent points. */
#define TK_FXT_FLOW_SOURCES (1 << 16)

/* The encoder's data in a thread of the timeline. */
typedef struct tk_fxt_track {
    tk_shown_thread shown;
    TK_ARRAY(tk_shown_thread) lanes; /* from lane 1 on */
    int64_t open_begins;             /* that viewers see on lane 0 */
    bool is_known;
} tk_fxt_track;

typedef struct tk_fxt_tracks {
    tk_notes *notes;
    tk_timeline timeline;
    tk_budget budget;
    tk_threads processes;
    tk_word_map substitutes; /* by number alone, as a context switch gives no pid */
    uint32_t substitute_count;
} tk_fxt_tracks;

void tk_fxt_tracks_start(tk_fxt_tracks *tracks, tk_notes *notes);

/* The number that viewers get for a pid or tid. A lack of memory shows in the output buffer. */
uint32_t tk_fxt_shown_id(tk_fxt_tracks *tracks, tk_id id);

/* Gives those numbers to the threads of a context switch or a wakeup. False if none differs. */
bool tk_fxt_show_scheduled(tk_fxt_tracks *tracks, tk_event *event);

/*
 * The rest may write records, so they come before the note of the event at hand. Where there is no
 * memory they give NULL or false. An id that loses its place becomes the name, unless `is_named`.
 */

bool tk_fxt_show_process(tk_fxt_tracks *tracks, const tk_event *event, bool is_named,
                         uint32_t *pid);
bool tk_fxt_show_thread(tk_fxt_tracks *tracks, const tk_event *event, bool is_named,
                        tk_fxt_track *track);

/* For a lane other than 0. */
tk_shown_thread *tk_fxt_show_lane(tk_fxt_tracks *tracks, tk_thread *thread, unsigned lane);

void tk_fxt_tracks_free(tk_fxt_tracks *tracks);

#endif

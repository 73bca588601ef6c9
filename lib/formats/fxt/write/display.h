/* The display mapping: the records that show each event best, and the notes that restore it. */
#ifndef TK_FORMATS_FXT_WRITE_DISPLAY_H
#define TK_FORMATS_FXT_WRITE_DISPLAY_H

#include "formats/fxt/write/encode_cache.h"
#include "formats/fxt/write/tracks.h"

typedef struct tk_display {
    tk_records records;
    tk_notes notes;
    tk_encode_cache cache;
    tk_fxt_tracks tracks;
    struct tk_flow_source *flow_sources; /* by their numbers, modulo TK_FXT_FLOW_SOURCES */
    bool sorted;
    bool has_forgotten; /* what was open, for lack of room */
    bool in_member;
    uint64_t without_time; /* events that would show but for that */
} tk_display;

/* `display` is all zeros. Without tables, each event's records stand alone. */
bool tk_display_start(tk_display *display, bool has_tables);

/* Writes to `records.out`. False if there is no memory. */
bool tk_display_events(tk_display *display, const tk_event *events, size_t count);

void tk_display_free(tk_display *display);

#endif

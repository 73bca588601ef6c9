/* Writing placed events: the records that show each best, and the notes that restore it. */
#ifndef TK_FORMATS_FXT_WRITE_DISPLAY_H
#define TK_FORMATS_FXT_WRITE_DISPLAY_H

#include "formats/fxt/write/encode_cache.h"
#include "formats/fxt/write/placement.h"

typedef struct tk_display {
    tk_records records;
    tk_notes notes;
    tk_encode_cache cache;
    uint64_t section; /* its number, from 1 */
    bool in_member;
    bool expects_events; /* they have been waiting, and so are not in the cache */
} tk_display;

/* `display` is all zeros. Without tables, each event's records stand alone. */
bool tk_display_start(tk_display *display, bool has_tables);

void tk_display_write_landmark(tk_display *display);

/* Writes to `records.out`. False if there is no memory. */
bool tk_display_write(tk_display *display, const tk_placements *placements);

void tk_display_free(tk_display *display);

#endif

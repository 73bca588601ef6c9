/* Deciding on each event's placement, by the timeline. */
#ifndef TK_FORMATS_FXT_WRITE_PLACER_H
#define TK_FORMATS_FXT_WRITE_PLACER_H

#include "formats/fxt/write/indexer.h"
#include "formats/fxt/write/tracks.h"

typedef struct tk_placer {
    tk_fxt_tracks tracks;
    struct tk_flow_source *flow_sources; /* by their numbers, modulo TK_FXT_FLOW_SOURCES */
    uint64_t restarts;                   /* of the layout, when those were last cleared */
    bool sorted;
    tk_indexer indexer; /* is shown sorted events */
} tk_placer;

/* `placer` is all zeros. The options are borrowed. */
void tk_placer_start(tk_placer *placer, bool sorted, const tk_options *options);

/* These add to the placements, and return false if there is no memory. */

bool tk_place_events(tk_placer *placer, const tk_event *events, size_t count, tk_placements *out);

/* For an event that stands by itself. It adds at most two, and takes no other memory. */
bool tk_place_standalone(const tk_event *event, tk_placements *out);

void tk_placer_free(tk_placer *placer);

#endif

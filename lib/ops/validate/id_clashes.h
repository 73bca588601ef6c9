/* Async spans that are apart, by "scope" or an old phase, but that viewers give one track. */
#ifndef TK_OPS_VALIDATE_ID_CLASHES_H
#define TK_OPS_VALIDATE_ID_CLASHES_H

#include "timeline/timeline.h"

typedef struct tk_viewer_track {
    uint64_t track; /* the timeline's */
    uint64_t open;
} tk_viewer_track;

/*
 * Counts a span that opens in `tracks`, a map of tk_viewer_track. `*key` becomes what
 * tk_leave_viewer_track needs, or 0 if another track has its place. False if there is no memory.
 */
bool tk_enter_viewer_track(tk_word_map *tracks, const tk_event *begin, const tk_slice *span,
                           uint64_t *key);

void tk_leave_viewer_track(tk_word_map *tracks, uint64_t key);

/* Without such an event in a trace, nothing clashes. */
static inline bool tk_may_clash(const tk_event *event)
{
    return event->phase == 'S' || (event->phase == 'b' && TK_FIELD(event, "scope"));
}

#endif

/* The fixes that need only the event itself. */
#ifndef TK_OPS_REPAIR_EVENTS_H
#define TK_OPS_REPAIR_EVENTS_H

#include "ops/repair/changes.h"

typedef struct tk_event_fixer {
    tk_changes *changes;
    bool json;     /* the input or the output is JSON, so its rules apply */
    bool from_fxt; /* strings may be invalid UTF-8 */
    bool inside_member;
    bool renames_member;
    bool has_time;
    int64_t time; /* of the last event that had one */
} tk_event_fixer;

/*
 * Fixes the batch's events in place, in file order, and drops those beyond help. A complete event
 * that had no duration gets TK_NEVER_ENDS. A failed allocation shows in the batch's arena.
 */
void tk_fix_events(tk_event_fixer *fixer, tk_batch *batch);

#endif

/* The fixes that need only the event itself. */
#ifndef TK_OPS_REPAIR_EVENTS_H
#define TK_OPS_REPAIR_EVENTS_H

#include "ops/repair/changes.h"

typedef struct tk_event_fixer {
    tk_changes *changes;
    tk_viewer viewer;     /* the traits of both the input and the output */
    tk_rule invalid_utf8; /* TK_RULE_COUNT if the reader gives only valid strings */
    bool inside_member;
    bool renames_member;
    bool has_time;
    int64_t time;              /* of the last event that had one */
    uint64_t unreadable_times; /* events that were dropped, though they had a "ts" */
} tk_event_fixer;

/*
 * Fixes the batch's events in place, in file order, and drops those beyond help. A complete event
 * that had no duration gets TK_NEVER_ENDS. A failed allocation shows in the batch's arena.
 */
void tk_fix_events(tk_event_fixer *fixer, tk_batch *batch);

#endif

/*
 * Times among an event's arguments: a clock sync's "issue_ts" and those of a V8 profile.
 *
 * The sort shifts only an event's own time. So such an event takes a note of that time into the
 * sort, and when it comes out, the note tells how far the others must move.
 */
#ifndef TK_OPS_MERGE_INNER_TIMES_H
#define TK_OPS_MERGE_INNER_TIMES_H

#include "base/buffer.h"
#include "model/batch.h"
#include "model/v8_profile.h"

static inline bool tk_may_have_inner_time(const tk_event *event)
{
    return event->phase == 'c' || (event->phase == 'P' ? event->arg_count : tk_v8_kind_of(event));
}

/* These mark the arena as failed where they have no memory. */
void tk_note_inner_time(tk_event *event, tk_arena *arena);
void tk_shift_inner_times(tk_batch *batch);
void tk_shift_inner_time(tk_event *event, int64_t shift, tk_arena *arena);

/* An argument in microseconds, as nanoseconds. Accepts NULL. */
bool tk_arg_as_time(const tk_arg *arg, int64_t *time);

#endif

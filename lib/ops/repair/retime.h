/* Moving a trace's times to where viewers can show them, and giving open spans the trace's end. */
#ifndef TK_OPS_REPAIR_RETIME_H
#define TK_OPS_REPAIR_RETIME_H

#include "model/wall_clock.h"
#include "ops/repair/changes.h"

/* All zeros has seen no event. */
typedef struct tk_retimer {
    tk_wall_clock clock;
    bool has_times;
    bool has_fractions; /* that a double would lose */
    int64_t first;
    int64_t last;
    tk_place first_place;
    /* The plan. */
    int64_t shift;
    int64_t floor; /* no time ends up before this */
    bool declares_base;
    int64_t base;
    bool closes_spans;
} tk_retimer;

/* Takes note of each event and member, once it is fixed. */
void tk_retimer_note(tk_retimer *retimer, const tk_event *event);

/* After the last of them. */
void tk_retimer_plan(tk_retimer *retimer, tk_changes *changes, const tk_viewer *viewer);

/* The trace's end, in new times. */
int64_t tk_retimer_end(const tk_retimer *retimer);

/* Whether the piece is of a member that tk_retimer_declare writes anew. */
bool tk_retimer_replaces(const tk_retimer *retimer, const tk_event *piece);

/* Gives an event, which may be a measured begin, its new times. The end of the trace
 * passes over a begin that never ends. */
void tk_retime(const tk_retimer *retimer, tk_event *event);

/* Adds the member that declares the new base, if there is one. False if there is no memory. */
bool tk_retimer_declare(const tk_retimer *retimer, tk_batch *batch);

#endif

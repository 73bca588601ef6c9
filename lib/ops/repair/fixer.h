/*
 * The fixes that need the timeline. It takes the same sorted events twice: a prescan finds what
 * only later events tell, and then each event is fixed, in spans.c, async.c or flows.c.
 */
#ifndef TK_OPS_REPAIR_FIXER_H
#define TK_OPS_REPAIR_FIXER_H

#include "model/paged_array.h"
#include "ops/repair/renumber.h"
#include "ops/repair/retime.h"

/* The data of a slice. */
typedef struct tk_fixed_slice {
    tk_written_slice written;
    unsigned lane;   /* the timeline's, unless that fix is off */
    uint64_t new_id; /* these two are for an async span; 0 keeps the old id */
    uint64_t viewer_track;
    uint64_t id_spelling; /* in the prescan */
} tk_fixed_slice;

typedef struct tk_fixer {
    tk_changes *changes;
    const tk_viewer *from; /* the viewers of the input and of the output */
    const tk_viewer *to;
    tk_budget budget;
    tk_timeline timeline; /* with the old ids and the new times */
    tk_renumberer renumberer;
    tk_retimer retimer;
    bool may_clash;
    bool respells_async; /* all ids, so that what nests stays together */
    tk_word_map viewer_tracks;
    tk_paged_array async_faults; /* these two are what the prescan finds */
    tk_paged_array points;
    uint64_t backward_flows; /* that no fix can make viewers draw */
    bool is_out_of_lanes;
    tk_batch out; /* the results, which may point into the event at hand */
    /* Likewise the ends for open async spans. Their keys put the innermost first. */
    tk_batch added_ends;
} tk_fixer;

/* All of these return false if there is no memory. Events have their new ids and times. */

void tk_prescan_async(tk_fixer *fixer, const tk_event *event, const tk_step *step);
bool tk_prescan_unclosed_async(tk_fixer *fixer);
void tk_prescan_flows(tk_fixer *fixer, const tk_event *event, const tk_step *step);

/* These add what becomes of the event to `out`. */
bool tk_fix_slice(tk_fixer *fixer, tk_event *event, const tk_step *step);
bool tk_fix_end(tk_fixer *fixer, tk_event *end, const tk_step *step);
bool tk_fix_async(tk_fixer *fixer, tk_event *event, const tk_step *step);
bool tk_fix_flow(tk_fixer *fixer, tk_event *flow, const tk_step *step);

/* For the flow that an event carries, before the event itself is fixed. */
bool tk_fix_carried_flow(tk_fixer *fixer, tk_event *event, const tk_step *step);

/* Moves an event of that thread to one of its lanes, which gets its name when it is first used. */
bool tk_move_to_lane(tk_fixer *fixer, tk_event *event, tk_thread *thread, unsigned lane);

/* Sets the lane of a span or an instant, in both passes. Returns the rule that moves it, if any. */
tk_rule tk_choose_lane(const tk_fixer *fixer, const tk_step *step);

static inline unsigned tk_lane_of(tk_slice *slice)
{
    return slice ? TK_DATA(tk_fixed_slice, slice)->lane : 0;
}

#endif

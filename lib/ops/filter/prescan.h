/* What can be learnt of a trace in any order, and so on the events' way into the sort. */
#ifndef TK_OPS_FILTER_PRESCAN_H
#define TK_OPS_FILTER_PRESCAN_H

#include "model/omissions.h"
#include "model/source.h"
#include "model/time_clusters.h"
#include "ops/filter/tracks.h"

typedef struct tk_prescan {
    tk_source *owner; /* which has the errors */
    tk_tracks *tracks;
    tk_omissions *omissions; /* NULL unless a report asks: see tk_filter_count_omissions */
    int64_t first_time;      /* above `last_time` while no event has a time */
    int64_t last_time;
    tk_time_clusters clusters; /* if there are limits */
    int64_t latest_async;
    uint64_t dropped;   /* events that its stage has not passed on */
    tk_interval bounds; /* which hold the window, whatever the first time turns out to be */
    bool is_partial;    /* it has seen only the start of a sorted input */
    bool is_stage;      /* it lies before a sort */
    bool has_limits;
    bool has_flows;
    bool has_async;
    bool has_scheduling;
    bool has_objects;
    bool has_samples; /* the member */
    bool has_ends_with_args;
    bool has_vague_async; /* an old step, or an async end without a category */
    bool is_disordered;   /* begins and ends might pair otherwise in time than in the input */
} tk_prescan;

void tk_prescan_init(tk_prescan *prescan, tk_source *owner, tk_tracks *tracks);

/* Also strips the events that cannot stay, so that sorting them costs less. */
tracekit_status tk_prescan_batch(tk_prescan *prescan, tk_batch *batch);

/* Counts in `omissions`, if there are any, before anything is stripped or dropped. */
void tk_prescan_omissions(tk_prescan *prescan, const tk_batch *batch);

/* Keeps only `last_time` up to date. */
void tk_prescan_times(tk_prescan *prescan, const tk_batch *batch);

/* A stage that shows each batch of `input` to the prescan, which is borrowed. */
tk_source *tk_prescan_stage(tk_source *input, tk_prescan *prescan);

#endif

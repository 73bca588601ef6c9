/* The overview handle. */
#ifndef TK_ANALYSIS_OVERVIEW_OVERVIEW_H
#define TK_ANALYSIS_OVERVIEW_OVERVIEW_H

#include <tracekit/overview.h>

#include "timeline/activity.h"

/* The overview's data in a process of the timeline. */
typedef struct tk_overview_process {
    tk_str labels;
} tk_overview_process;

typedef struct tracekit_overview {
    tk_error error;
    tk_budget budget;
    tk_timeline timeline; /* which has the names of the threads that the cells give by number */
    tk_activity activity;
    bool has_window;
    int64_t start; /* after `end` without a timed event */
    int64_t end;
    uint64_t events;
} tk_overview;

#endif

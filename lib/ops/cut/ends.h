/*
 * Keeping ends with their begins when a cut is read again. Once the end that passed over a begin is
 * gone, nothing would tell that begin's length, and an end without a fitting name would close it.
 */
#ifndef TK_OPS_CUT_ENDS_H
#define TK_OPS_CUT_ENDS_H

#include "model/source.h"
#include "timeline/timeline.h"

typedef struct tk_end_keeper {
    tk_budget budget;
    tk_timeline timeline;  /* as a reader of the output will see it, with each true end as data */
    bool is_measured_only; /* the output is not written, so its begins keep their lengths */
} tk_end_keeper;

/* Errors are the owner's. */
void tk_end_keeper_init(tk_end_keeper *keeper, tk_source *owner);

/*
 * Takes sorted output. Makes such a begin a complete event. Names an end after its begin where it
 * would close another, and drops it if it has none.
 */
tracekit_status tk_keep_ends(tk_end_keeper *keeper, tk_batch *batch);

#endif

/* Deciding how far each input's times move. */
#ifndef TK_OPS_MERGE_ALIGN_H
#define TK_OPS_MERGE_ALIGN_H

#include "ops/merge/input.h"
#include "ops/merge/merger.h"
#include "ops/merge/sync.h"

/* The wall-clock time of the merged trace's time 0. */
typedef struct tk_merged_base {
    bool known;
    bool is_steady;
    int64_t time;
} tk_merged_base;

/* Sets the shift of each of at least one input, and gives notice of what it decided. */
tracekit_status tk_align_inputs(const tracekit_merger *merger, tk_merge_inputs *inputs,
                                tk_sync_points *points, tk_merged_base *base, tk_error *error);

#endif

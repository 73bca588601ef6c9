/*
 * Merging traces onto one timeline.
 *
 *     tracekit_merger *merger = tracekit_merger_new(options);
 *     tracekit_merger_add(merger, tracekit_read_path("rank0.json", options));
 *     tracekit_merger_add(merger, tracekit_read_path("rank1.fxt", options));
 *     tracekit_source *merged = tracekit_merge(merger);
 *
 * No call here does I/O. Each accepts a NULL merger or input, and the first error becomes that of
 * the merged source, so one check at the end is enough. One thread at a time may use a merger.
 */
#ifndef TRACEKIT_MERGE_H
#define TRACEKIT_MERGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "options.h"
#include "source.h"
#include "status.h"

typedef struct tracekit_merger tracekit_merger;

typedef enum tracekit_align {
    TRACEKIT_ALIGN_AUTO = 0,   /* by the wall-clock bases that the inputs declare */
    TRACEKIT_ALIGN_NONE = 1,   /* times stay as they are */
    TRACEKIT_ALIGN_START = 2,  /* every input starts at time 0 */
    TRACEKIT_ALIGN_MARKER = 3, /* by each input's first event with the marker's name */
    TRACEKIT_ALIGN_SYNC = 4    /* by clock-sync events that share a "sync_id" */
} tracekit_align;

/* The options serve the merge and its sort, not the inputs. NULL if there is no memory. */
TRACEKIT_API tracekit_merger *tracekit_merger_new(const tracekit_options *options);

/* Takes over an input. Inputs are read one after another, so at most nine are open at once. */
TRACEKIT_API void tracekit_merger_add(tracekit_merger *merger, tracekit_source *input);

/* Likewise, but an input that turns out not to be a trace is skipped, and gets no index. */
TRACEKIT_API void tracekit_merger_add_if_trace(tracekit_merger *merger, tracekit_source *input);

/* `marker` is copied, and counts only for TRACEKIT_ALIGN_MARKER. Default: TRACEKIT_ALIGN_AUTO. */
TRACEKIT_API void tracekit_merger_set_align(tracekit_merger *merger, tracekit_align align,
                                            const char *marker);

/* For parts of one run: pids, async ids and flows join, and need no labels. Default: false. */
TRACEKIT_API void tracekit_merger_set_keep_ids(tracekit_merger *merger, bool keep_ids);

/*
 * Settings for the input at `index`, from 0, which may be added later. The label, which is copied,
 * goes before the names of the input's processes. The shift is applied after the alignment.
 */
TRACEKIT_API void tracekit_merger_set_label(tracekit_merger *merger, size_t index,
                                            const char *label);
TRACEKIT_API void tracekit_merger_set_shift(tracekit_merger *merger, size_t index,
                                            int64_t nanoseconds);

/* Takes over the merger. The result is sorted and can be rewound, even with keep-order. */
TRACEKIT_API tracekit_source *tracekit_merge(tracekit_merger *merger);

/* Frees, with its inputs, a merger that tracekit_merge has not taken over. */
TRACEKIT_API void tracekit_merger_free(tracekit_merger *merger);

#endif

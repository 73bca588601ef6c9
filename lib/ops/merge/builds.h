/*
 * Merging a build log with the time traces that clang left beside the build's objects. Each trace
 * goes inside the edge that made its object, as part of the log's input.
 */
#ifndef TK_OPS_MERGE_BUILDS_H
#define TK_OPS_MERGE_BUILDS_H

#include "ops/merge/merger.h"

/* Before any candidate is read: hands to each log that was named the files of its edges. */
tracekit_status tk_claim_time_traces(tracekit_merger *merger, tk_error *error);

/*
 * Whether a candidate from a folder stays out: a build's own log, or beside a log that was named,
 * a time trace that none of its edges took. The source's error is left for its reader.
 */
bool tk_is_left_out_of_build(tracekit_merger *merger, const tk_candidate *candidate);

/* After the last candidate: says what went into edges, and what stayed out. */
void tk_report_builds(const tracekit_merger *merger);

#endif

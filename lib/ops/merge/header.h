/* The top-level members of a merged trace. tracekit-merge(1) describes them. */
#ifndef TK_OPS_MERGE_HEADER_H
#define TK_OPS_MERGE_HEADER_H

#include "ops/merge/align.h"
#include "ops/merge/members.h"
#include "ops/merge/processes.h"

/* Adds them all to the sort. */
tracekit_status tk_write_header(tk_source *sort, const tk_members *members,
                                const tk_merge_inputs *inputs, const tk_processes *processes,
                                tk_merged_base base);

#endif

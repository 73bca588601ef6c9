/*
 * An input that need not go through the sort, as its seal says that it is in order. The merge first
 * reads it as far as it must to know its processes and ids, and then again as it gives events.
 */
#ifndef TK_OPS_MERGE_STREAM_H
#define TK_OPS_MERGE_STREAM_H

#include "ops/merge/merging.h"

/* Whether an unread input can be a stream. An error stays the source's. */
bool tk_may_stream(const tk_merging *merging, tk_source *source);

/*
 * The timed events of the merge's last input, which has ended, as they are in the output. `ids` are
 * as they were at its start. Takes over the source, as tk_stage_new does.
 */
tk_source *tk_merge_stream(tk_merging *merging, tk_source *source, tk_merge_ids ids);

/* Gives a thread of the stream's input the ids that it has in the output. False if no memory. */
bool tk_stream_thread(tk_source *source, tk_indexed_thread *thread);

#endif

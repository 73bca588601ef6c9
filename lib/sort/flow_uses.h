/*
 * In protobuf a slice only names the ids of its flows. Which use of an id starts a flow, and which
 * is its last, shows only in time order. The uses come as flow events with TK_IS_FLOW_USE, and get
 * the phases that draw what Perfetto draws:
 *
 * - A step starts a flow if its id has none open, and ends it if no use follows. Most flows are
 *   never terminated, and later stages would have to remember them all.
 * - A use that joins no other is removed.
 * - A flow with a start of its own never closes, so a second start is removed too.
 */
#ifndef TK_SORT_FLOW_USES_H
#define TK_SORT_FLOW_USES_H

#include "base/word_map.h"
#include "model/batch.h"
#include "model/paged_array.h"

/* Start with tk_flow_uses_init. It must not move. */
typedef struct tk_flow_uses {
    tk_paged_array list; /* a word for each use, in time order */
    tk_error error;      /* of the list */
    uint64_t count;
    uint64_t given;
    uint64_t second_starts; /* that are removed */
    tk_word_map new_ids;    /* of the open flows whose id has served before */
} tk_flow_uses;

void tk_flow_uses_init(tk_flow_uses *uses, const tk_options *options);

/* First takes all events in time order, and then decides. Errors go to `error`. */
void tk_flow_uses_note(tk_flow_uses *uses, const tk_batch *batch);
tracekit_status tk_flow_uses_decide(tk_flow_uses *uses, tk_error *error);

/* Then changes or removes the same events as they come again, as often as it is rewound. */
void tk_flow_uses_rewind(tk_flow_uses *uses);
tracekit_status tk_flow_uses_apply(tk_flow_uses *uses, tk_batch *batch, tk_error *error);

void tk_flow_uses_free(tk_flow_uses *uses);

/*
 * For events that will never be sorted: takes the first step that comes for the start. `open` is a
 * TK_WORD_SET that the caller keeps. False if there is no memory.
 */
bool tk_guess_flow_starts(tk_word_map *open, tk_batch *batch);

#endif

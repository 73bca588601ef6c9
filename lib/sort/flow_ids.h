/*
 * In FXT an id can serve many flows, one after another or in several processes at once. In the
 * event model, as in JSON, it serves one. So each further flow gets a new id, which only events in
 * time order can tell.
 *
 * In protobuf an id need not even say where its flow starts. Its uses have TK_MAY_START_FLOW, and
 * follow Perfetto's rules. If the id has no open flow, a step starts one and an end means nothing.
 * A flow with a start of its own stays open for good, so a second start means nothing either.
 */
#ifndef TK_SORT_FLOW_IDS_H
#define TK_SORT_FLOW_IDS_H

#include "model/batch.h"
#include "model/options.h"
#include "timeline/flows.h"

/* Start with tk_flow_ids_init. */
typedef struct tk_flow_ids {
    tk_flows flows;
    /* What each id of protobuf stands for now; the newer map first. Most never end. */
    tk_word_map uses[2];
    size_t most_uses;
    uint64_t forgotten; /* open flows that made room for newer ones */
    uint64_t renamed;
} tk_flow_ids;

void tk_flow_ids_init(tk_flow_ids *ids, const tk_options *options);

/* For the events that have either flag. It may remove events. False if there is no memory. */
bool tk_separate_flow_ids(tk_flow_ids *ids, tk_batch *batch);

/* For events that will never be sorted: takes the first step that comes for the start. */
bool tk_guess_flow_starts(tk_flow_ids *ids, tk_batch *batch);

/* Leaves them empty and ready for use. */
void tk_flow_ids_free(tk_flow_ids *ids);

#endif

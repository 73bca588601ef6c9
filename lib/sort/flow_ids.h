/*
 * In FXT an id can serve many flows, one after another or in several processes at once. In the
 * event model, as in JSON, it serves one. So each further flow gets a new id, which only events in
 * time order can tell.
 */
#ifndef TK_SORT_FLOW_IDS_H
#define TK_SORT_FLOW_IDS_H

#include "model/batch.h"
#include "timeline/flows.h"

void tk_flow_ids_init(tk_flows *flows);

/* For the events that have TK_MAY_SHARE_ID. False if there is no memory. */
bool tk_separate_flow_ids(tk_flows *flows, tk_batch *batch);

#endif

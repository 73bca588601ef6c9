/*
 * Ties are ordered for each thread's nesting, which can put the end of a flow before its start of
 * the same time on another thread. Viewers would then draw no arrow.
 */
#ifndef TK_SORT_TIED_FLOWS_H
#define TK_SORT_TIED_FLOWS_H

#include "base/word_map.h"
#include "model/batch.h"

/*
 * Moves such ends after their starts, and keeps the order within each thread. `started` is a
 * TK_WORD_SET that the caller keeps between batches. False if there is no memory.
 */
bool tk_order_tied_flows(tk_word_map *started, tk_batch *batch);

#endif

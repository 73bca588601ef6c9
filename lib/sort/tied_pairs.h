/*
 * Some viewers put ends first at equal times, then complete events, then begins. That misplaces a
 * begin which starts with a complete event inside it, and leaves a pair of length 0 open. This
 * stage writes each such pair as one complete event.
 */
#ifndef TK_SORT_TIED_PAIRS_H
#define TK_SORT_TIED_PAIRS_H

#include "model/source.h"

/* `sort` has TK_SORT_MEASURE, and has given no event. It is owned, and freed where this fails. */
tk_source *tk_join_tied_pairs(tk_source *sort);

/* How many pairs the stage has joined in this pass, and where the first is. */
uint64_t tk_joined_pairs(const tk_source *stage, tk_place *first);

#endif

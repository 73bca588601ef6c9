/* Removing arguments, and members of nested arguments by paths such as "data.url". */
#ifndef TK_OPS_FILTER_DROP_ARGS_H
#define TK_OPS_FILTER_DROP_ARGS_H

#include "model/batch.h"
#include "ops/filter/matcher.h"

/* A failure goes to the matcher's error. */
void tk_drop_args(tk_matcher *matcher, tk_batch *batch);

#endif

/* What a stage behind a filter cannot see for itself. */
#ifndef TK_OPS_FILTER_HORIZON_H
#define TK_OPS_FILTER_HORIZON_H

#include "model/source.h"

/*
 * How long a span that never ends is known to have lasted: until the latest end of any event of
 * the filter's input, or the end of a window that it clips to. Valid once the filter has ended.
 * False if the source is no filter, or one that had no need to look.
 */
bool tk_filter_horizon(const tk_source *source, int64_t *end);

#endif

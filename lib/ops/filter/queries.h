/* What a stage behind a filter cannot see for itself. */
#ifndef TK_OPS_FILTER_QUERIES_H
#define TK_OPS_FILTER_QUERIES_H

#include "model/omissions.h"
#include "model/source.h"

/*
 * How long a span that never ends is known to have lasted: until the latest end of any event of
 * the filter's input, or the end of a window that it clips to. Valid once the filter has ended.
 * False if the source is no filter, or one that had no need to look.
 */
bool tk_filter_trace_end(const tk_source *source, int64_t *end);

/*
 * Whether the source is a filter that has ended without selecting an event. It may still have given
 * some, such as metadata and the values of counters before a window.
 */
bool tk_filter_matched_nothing(const tk_source *source);

/* Whether the source is a filter whose selection names a phase of async spans. */
bool tk_filter_asks_for_async(tk_source *source);

/* Whether the source is a filter whose selection excludes that name. */
bool tk_filter_excludes_name(tk_source *source, tk_str name);

/*
 * Makes an unread filter count the omissions of its input, which it may drop. Only names,
 * categories and phases rule a span out. False for any other source.
 */
bool tk_filter_count_omissions(tk_source *source, tk_omissions *omissions);

#endif

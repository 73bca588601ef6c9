/* The handle of the span iterator. */
#ifndef TK_ANALYSIS_SPANS_SPANS_H
#define TK_ANALYSIS_SPANS_SPANS_H

#include "analysis/spans/args.h"
#include "analysis/spans/store.h"
#include "report/page.h"

/* A walk over the spans. All zeros is before the first, by start. */
typedef struct tk_span_cursor {
    tracekit_span_order order;
    size_t top; /* the most that will be asked for, or 0 */
    tk_store_cursor stored;
    tk_source *sort; /* for any other order, from the first span on */
    tk_batch batch;
    size_t at;
} tk_span_cursor;

typedef struct tracekit_spans {
    tk_error error;
    tk_span_args args;
    tk_folding folding;
    bool has_order;
    tracekit_span_order order;

    size_t input_count;
    tk_budget budget;
    tk_arena arena; /* keys, file names and threads */
    tk_span_store store;
    uint64_t farthest_start; /* from 0 */

    tk_span_cursor cursor;
} tk_spans;

/* Reads one trace into the store, and frees the source. */
tracekit_status tk_spans_collect(tk_spans *spans, tk_source *source);

/* The cursor's next span. NULL at the end, and after a failure. */
const tk_span *tk_spans_next(tk_spans *spans);

void tk_span_cursor_free(tk_span_cursor *cursor);

/* Writes the cursor's spans in the page's format. */
void tk_spans_write_rows(tk_spans *spans, tk_page *page);

#endif

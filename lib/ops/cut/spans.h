/*
 * The spans that are open as a trace goes by: which begin an end closes, and what lies in what.
 *
 * A cut must not part halves that anyone might pair, so unlike validation this lets an async end
 * leave its category out.
 */
#ifndef TK_OPS_CUT_SPANS_H
#define TK_OPS_CUT_SPANS_H

#include "base/word_map.h"
#include "model/span_pool.h"
#include "ops/cut/role.h"

typedef struct tk_span {
    tk_stacked stacked;
    uint32_t depth; /* from 1 */
    int64_t start;
    int64_t end; /* TK_NEVER_ENDS for a begin */
    uint64_t ordinal;
    bool awaits_end;
    /* The rest is the caller's, and zero at first. */
    bool kept;
    bool in_chain;
    uint32_t piece;
    uint64_t verdict;
    uint64_t arg_hits;
    void *thread;
} tk_span;

/* A thread's open spans. All zeros is none. */
typedef struct tk_nest {
    tk_span_number begins;
    tk_span_number completes;
    uint32_t depth;
} tk_nest;

/* Start with TK_NO_SPANS. Opening a span may move all others. */
typedef struct tk_spans {
    tk_span_pool pool;
    tk_word_map async; /* a stack for each id */
} tk_spans;

#define TK_NO_SPANS ((tk_spans){TK_SPAN_POOL_OF(tk_span), TK_WORD_MAP_OF(tk_span_number)})

/* Opens a complete event, a begin or an async begin. NULL if there is no memory. */
tk_span *tk_spans_open(tk_spans *spans, tk_nest *nest, const tk_event *event, uint64_t ordinal);

/* The span that an end or async end closes, which lasts until the next is opened; or NULL. */
tk_span *tk_spans_close(tk_spans *spans, tk_nest *nest, const tk_event *end);

/* The thread's innermost span at this time, counting one that ends just then; or NULL. */
tk_span *tk_spans_around(tk_spans *spans, tk_nest *nest, int64_t time);

/* The thread's innermost span apart from the one just opened, or NULL. */
tk_span *tk_spans_outside(tk_spans *spans, const tk_nest *nest, const tk_span *opened);

/* The async span that a step lies in, or NULL. */
tk_span *tk_spans_around_step(tk_spans *spans, const tk_event *step);

/* Gives each begin that is still open, then NULL. `*cursor` starts at 0. */
tk_span *tk_spans_next_unended(tk_spans *spans, size_t *cursor);

/* Leaves it ready for use, with nests that are zeroed anew. */
void tk_spans_free(tk_spans *spans);

#endif

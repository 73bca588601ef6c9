/* Balances async spans, and parts those that share an id without nesting. Both passes take the same
 * sorted events. */
#ifndef TK_OPS_REPAIR_ASYNC_H
#define TK_OPS_REPAIR_ASYNC_H

#include "ops/repair/changes.h"
#include "ops/validate/async_stacks.h"

typedef struct tk_async_span {
    tk_stacked stacked;
    uint64_t number; /* of the begin, among all begins */
    tk_event *end;   /* the end that it would need; in the second pass only */
    uint64_t new_id; /* or 0 */
} tk_async_span;

typedef struct tk_async_fixer {
    tk_changes *changes;
    tk_async_stacks stacks;
    tk_word_map overlapping; /* the numbers of the begins that need a new id */
    uint64_t begins;
    tk_async_walk closing;
    size_t bytes;
} tk_async_fixer;

#define TK_ASYNC_FIXER(its_changes)                                                                \
    ((tk_async_fixer){.changes = (its_changes),                                                    \
                      .stacks = TK_ASYNC_STACKS_OF(tk_async_span),                                 \
                      .overlapping = TK_WORD_SET})

/* The first pass, for async events. False, here and below, if there is no memory. */
bool tk_async_fixer_survey(tk_async_fixer *fixer, const tk_event *event);
void tk_async_fixer_end_survey(tk_async_fixer *fixer);

/* The second pass adds to `out` what becomes of each event; that may point into the event. */
bool tk_async_fixer_add(tk_async_fixer *fixer, tk_event *event, tk_batch *out);

/* Adds ends for open spans until `out` is full or none is left. */
bool tk_async_fixer_close(tk_async_fixer *fixer, int64_t time, tk_batch *out);

size_t tk_async_fixer_bytes(const tk_async_fixer *fixer);

/* Can be repeated. */
void tk_async_fixer_free(tk_async_fixer *fixer);

#endif

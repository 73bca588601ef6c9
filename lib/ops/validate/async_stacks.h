/* Pairs async ends with their begins, as Perfetto does. */
#ifndef TK_OPS_VALIDATE_ASYNC_STACKS_H
#define TK_OPS_VALIDATE_ASYNC_STACKS_H

#include "base/word_map.h"
#include "model/span_pool.h"

typedef struct tk_async_stacks {
    tk_span_pool pool;
    tk_word_map by_key; /* a stack for each */
} tk_async_stacks;

/* `type` starts with a tk_stacked. */
#define TK_ASYNC_STACKS_OF(type)                                                                   \
    ((tk_async_stacks){TK_SPAN_POOL_OF(type), TK_WORD_MAP_OF(tk_span_number)})

typedef enum tk_async_match {
    TK_ASYNC_STRAY, /* no span of that key is open */
    TK_ASYNC_INNERMOST,
    TK_ASYNC_MISNAMED, /* no open span has that name, so the innermost is taken */
    TK_ASYNC_OUTER     /* the name is that of a span with others open inside it */
} tk_async_match;

/* A span for the caller to fill in, or NULL if there is no memory. Opening one may move the others.
 */
void *tk_async_open(tk_async_stacks *stacks, uint64_t key, tk_str name);

/* The span that an event of this name belongs to, or NULL for a stray. `close` also ends it. */
void *tk_async_find(tk_async_stacks *stacks, uint64_t key, tk_str name, bool close,
                    tk_async_match *match);

/* All zeros starts a walk. */
typedef struct tk_async_walk {
    size_t cursor;
    tk_span_number next;
} tk_async_walk;

/* Gives each open span, those of one key from the innermost, and then NULL. */
void *tk_async_next_open(const tk_async_stacks *stacks, tk_async_walk *walk);

size_t tk_async_stacks_bytes(const tk_async_stacks *stacks);

/* Leaves the stacks empty and ready for use. */
void tk_async_stacks_free(tk_async_stacks *stacks);

#endif

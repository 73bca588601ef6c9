/*
 * The spans that are open as a trace goes by, as a stack for each thread or async id.
 *
 * All stacks share one pool, so a stack costs four bytes, and memory follows the most spans that
 * were open at once. What is known of a span is the user's: any struct that starts with tk_stacked.
 */
#ifndef TK_MODEL_SPAN_POOL_H
#define TK_MODEL_SPAN_POOL_H

#include <stddef.h>
#include <stdint.h>

#include "base/str.h"

/* A span's place in the pool, or 0 for none. A stack is the number of its top span. */
typedef uint32_t tk_span_number;

typedef struct tk_stacked {
    tk_span_number below;
    uint32_t name_hash; /* these two are for tk_span_pool_search, and are set by its user */
    uint32_t category_hash;
} tk_stacked;

/* Start with TK_SPAN_POOL_OF. Pushing may move every span. */
typedef struct tk_span_pool {
    char *spans;
    size_t span_size;
    size_t count; /* numbers from 1 to this have been used */
    size_t capacity;
    tk_span_number unused; /* the stack of those that were released */
} tk_span_pool;

#define TK_SPAN_POOL_OF(type) ((tk_span_pool){.span_size = sizeof(type)})

/* `number` is not 0. */
static inline void *tk_span_pool_at(const tk_span_pool *pool, tk_span_number number)
{
    return pool->spans + (number - 1) * pool->span_size;
}

/* The slow part of tk_span_pool_push. */
bool tk_span_pool_grow(tk_span_pool *pool);

/* A new top span, of which only `below` is set; or NULL if there is no memory. */
static inline void *tk_span_pool_push(tk_span_pool *pool, tk_span_number *stack)
{
    if (TK_UNLIKELY(!pool->unused) && !tk_span_pool_grow(pool))
        return NULL;
    tk_span_number number = pool->unused;
    tk_stacked *span = tk_span_pool_at(pool, number);
    pool->unused = span->below;
    span->below = *stack;
    *stack = number;
    return span;
}

/* Takes a span off its stack. `link` is the stack, or the `below` of the span above it. */
static inline tk_span_number tk_span_pool_unlink(tk_span_pool *pool, tk_span_number *link)
{
    tk_span_number number = *link;
    *link = ((const tk_stacked *)tk_span_pool_at(pool, number))->below;
    return number;
}

/* Gives back a span that is on no stack. It can be read until the next push. */
static inline void *tk_span_pool_release(tk_span_pool *pool, tk_span_number number)
{
    tk_stacked *span = tk_span_pool_at(pool, number);
    span->below = pool->unused;
    pool->unused = number;
    return span;
}

static inline void *tk_span_pool_pop(tk_span_pool *pool, tk_span_number *link)
{
    return tk_span_pool_release(pool, tk_span_pool_unlink(pool, link));
}

static inline uint32_t tk_hash_if_given(tk_str text)
{
    return text.size ? tk_str_hash(text) : 0;
}

/*
 * The link to the innermost span with both hashes, where 0 stands for any; or NULL. Only the top
 * 1,024 are searched, which keeps the time linear.
 */
tk_span_number *tk_span_pool_search(tk_span_pool *pool, tk_span_number *stack, uint32_t name_hash,
                                    uint32_t category_hash);

static inline size_t tk_span_pool_bytes(const tk_span_pool *pool)
{
    return pool->count * pool->span_size;
}

/* Leaves it empty and ready for use, with stacks that are zeroed anew. */
void tk_span_pool_free(tk_span_pool *pool);

#endif

#include "ops/validate/async_stacks.h"

void *tk_async_open(tk_async_stacks *stacks, uint64_t key, tk_str name)
{
    tk_span_number *stack = tk_word_map_get(&stacks->by_key, key, NULL);
    tk_stacked *span = stack ? tk_span_pool_push(&stacks->pool, stack) : NULL;
    if (span)
        span->name_hash = tk_hash_if_given(name);
    else if (stack && !*stack)
        tk_word_map_remove(&stacks->by_key, stack);
    return span;
}

void *tk_async_find(tk_async_stacks *stacks, uint64_t key, tk_str name, bool close,
                    tk_async_match *match)
{
    tk_span_number *stack = tk_word_map_find(&stacks->by_key, key);
    *match = TK_ASYNC_STRAY;
    if (!stack)
        return NULL;
    tk_span_number *link = tk_span_pool_search(&stacks->pool, stack, tk_hash_if_given(name), 0);
    *match = link == stack ? TK_ASYNC_INNERMOST : TK_ASYNC_OUTER;
    if (!link) {
        link = stack;
        *match = TK_ASYNC_MISNAMED;
    }
    if (!close)
        return tk_span_pool_at(&stacks->pool, *link);
    void *span = tk_span_pool_pop(&stacks->pool, link);
    if (!*stack)
        tk_word_map_remove(&stacks->by_key, stack);
    return span;
}

void *tk_async_next_open(const tk_async_stacks *stacks, tk_async_walk *walk)
{
    if (!walk->next) {
        const tk_span_number *stack = tk_word_map_next(&stacks->by_key, &walk->cursor, NULL);
        if (!stack)
            return NULL;
        walk->next = *stack;
    }
    tk_stacked *span = tk_span_pool_at(&stacks->pool, walk->next);
    walk->next = span->below;
    return span;
}

size_t tk_async_stacks_bytes(const tk_async_stacks *stacks)
{
    return tk_word_map_bytes(&stacks->by_key) + tk_span_pool_bytes(&stacks->pool);
}

void tk_async_stacks_free(tk_async_stacks *stacks)
{
    tk_word_map_free(&stacks->by_key);
    tk_span_pool_free(&stacks->pool);
}

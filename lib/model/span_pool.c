#include "model/span_pool.h"

#include <stdlib.h>

#include "base/array.h"

enum {
    MOST_SEARCHED = 1024
};

bool tk_span_pool_grow(tk_span_pool *pool)
{
    if (pool->count == UINT32_MAX ||
        (pool->count == pool->capacity &&
         !tk_array_grow((void *)&pool->spans, &pool->capacity, pool->count + 1, pool->span_size)))
        return false;
    tk_span_pool_release(pool, (tk_span_number)++pool->count);
    return true;
}

tk_span_number *tk_span_pool_search(tk_span_pool *pool, tk_span_number *stack, uint32_t name_hash,
                                    uint32_t category_hash)
{
    tk_span_number *link = stack;
    for (int left = MOST_SEARCHED; *link && left > 0; left--) {
        tk_stacked *span = tk_span_pool_at(pool, *link);
        if ((!name_hash || span->name_hash == name_hash) &&
            (!category_hash || span->category_hash == category_hash))
            return link;
        link = &span->below;
    }
    return NULL;
}

void tk_span_pool_free(tk_span_pool *pool)
{
    free(pool->spans);
    *pool = (tk_span_pool){.span_size = pool->span_size};
}

#include "base/pool.h"

#include <stdlib.h>

bool tk_pool_grow(tk_pool *pool)
{
    char *chunk = TK_RESERVE(pool->chunks, 1)
                      ? tk_budget_alloc(pool->budget, TK_POOL_CHUNK * pool->item_size)
                      : NULL;
    if (!chunk)
        return false;
    pool->chunks.items[pool->chunks.count++] = chunk;
    for (size_t index = TK_POOL_CHUNK; index--;)
        tk_pool_release(pool, chunk + index * pool->item_size);
    return true;
}

void tk_pool_free(tk_pool *pool)
{
    for (size_t index = 0; index < pool->chunks.count; index++)
        tk_budget_free(pool->budget, pool->chunks.items[index], TK_POOL_CHUNK * pool->item_size);
    free(pool->chunks.items);
    *pool = (tk_pool){.item_size = pool->item_size, .budget = pool->budget};
}

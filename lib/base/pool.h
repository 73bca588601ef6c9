/* Items of one size that come and go, and never move. */
#ifndef TK_BASE_POOL_H
#define TK_BASE_POOL_H

#include <string.h>

#include "base/array.h"
#include "base/budget.h"

enum {
    TK_POOL_CHUNK = 256 /* items */
};

/* Set the first two members, and zero the rest. An item has room for a pointer. */
typedef struct tk_pool {
    size_t item_size;
    tk_budget *budget;
    void *unused;
    TK_ARRAY(char *) chunks;
} tk_pool;

bool tk_pool_grow(tk_pool *pool);

/* An item as it was released, or zeroed, but for its first word. NULL if there is no memory. */
static inline void *tk_pool_take(tk_pool *pool)
{
    if (TK_UNLIKELY(!pool->unused) && !tk_pool_grow(pool))
        return NULL;
    void *item = pool->unused;
    memcpy(&pool->unused, item, sizeof item);
    return item;
}

/* All but the item's first word can be read until the next is taken. */
static inline void tk_pool_release(tk_pool *pool, void *item)
{
    memcpy(item, &pool->unused, sizeof item);
    pool->unused = item;
}

/* All items, in use or not. */
static inline size_t tk_pool_count(const tk_pool *pool)
{
    return pool->chunks.count * TK_POOL_CHUNK;
}

static inline void *tk_pool_at(const tk_pool *pool, size_t index)
{
    return pool->chunks.items[index / TK_POOL_CHUNK] + index % TK_POOL_CHUNK * pool->item_size;
}

/* Leaves the pool empty and ready for use. */
void tk_pool_free(tk_pool *pool);

#endif

#include "check/async_stacks.h"

#include <stdlib.h>

#include "check/budget.h"

/* How far down a name is looked for, which keeps the time linear. */
enum {
    SEARCH_DEPTH = 128
};

bool tk_async_open(tk_async_stacks *stacks, uint64_t key, tk_str name, uint32_t *slot)
{
    if (!stacks->free) {
        if (stacks->slots.count == UINT32_MAX || !TK_PUSH(stacks->slots, (tk_async_slot){0}))
            return false;
        stacks->free = (uint32_t)stacks->slots.count;
    }
    uint32_t *innermost = tk_word_map_get(&stacks->innermost, key, NULL);
    if (!innermost)
        return false;
    *slot = stacks->free - 1;
    stacks->free = stacks->slots.items[*slot].below;
    stacks->slots.items[*slot] = (tk_async_slot){*innermost, tk_str_hash(name)};
    *innermost = *slot + 1;
    return true;
}

/* The link that leads to the innermost span of that name, or NULL. */
static uint32_t *link_to_name(tk_async_stacks *stacks, uint32_t *link, tk_str name)
{
    uint32_t hash = tk_str_hash(name);
    for (int depth = 0; *link && depth < SEARCH_DEPTH; depth++) {
        tk_async_slot *open = &stacks->slots.items[*link - 1];
        if (open->name_hash == hash)
            return link;
        link = &open->below;
    }
    return NULL;
}

tk_async_match tk_async_find(tk_async_stacks *stacks, uint64_t key, tk_str name, bool close,
                             uint32_t *slot)
{
    uint32_t *innermost = tk_word_map_find(&stacks->innermost, key);
    if (!innermost)
        return TK_ASYNC_STRAY;
    uint32_t *link = name.size ? link_to_name(stacks, innermost, name) : innermost;
    tk_async_match match = link == innermost ? TK_ASYNC_INNERMOST : TK_ASYNC_OUTER;
    if (!link) {
        link = innermost;
        match = TK_ASYNC_MISNAMED;
    }
    *slot = *link - 1;
    if (close) {
        *link = stacks->slots.items[*slot].below;
        stacks->slots.items[*slot].below = stacks->free;
        stacks->free = *slot + 1;
        if (!*innermost)
            tk_word_map_remove(&stacks->innermost, innermost);
    }
    return match;
}

bool tk_async_next_open(const tk_async_stacks *stacks, tk_async_walk *walk, uint32_t *slot)
{
    if (!walk->next) {
        const uint32_t *innermost = tk_word_map_next(&stacks->innermost, &walk->cursor, NULL);
        if (!innermost)
            return false;
        walk->next = *innermost;
    }
    *slot = walk->next - 1;
    walk->next = stacks->slots.items[*slot].below;
    return true;
}

size_t tk_async_stacks_bytes(const tk_async_stacks *stacks)
{
    return tk_word_map_held(&stacks->innermost) + stacks->slots.capacity * sizeof(tk_async_slot);
}

void tk_async_stacks_free(tk_async_stacks *stacks)
{
    tk_word_map_free(&stacks->innermost);
    free(stacks->slots.items);
    *stacks = TK_ASYNC_STACKS;
}

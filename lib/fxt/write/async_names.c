#include "fxt/write/async_names.h"

#include <stdlib.h>

enum {
    MOST_OPEN_SPANS = 160000,
    MOST_NAME_BYTES = 2 << 20,
    DEEPEST_SEARCH = 64
};

bool tk_async_names_begin(tk_async_names *open, uint64_t key, tk_str name)
{
    if (open->spans.count == 0 || (open->spans.count == MOST_OPEN_SPANS && !open->first_free) ||
        tk_map_bytes(&open->names) > MOST_NAME_BYTES) {
        tk_async_names_free(open);
        open->innermost = TK_WORD_MAP_OF(uint32_t);
    }
    uint32_t entry = tk_map_index(&open->names, name, tk_str_hash(name));
    if (entry == TK_MAP_ABSENT && (entry = tk_map_add(&open->names, name)) == TK_MAP_ABSENT)
        return false;
    if (!open->first_free) {
        if (!TK_PUSH(open->spans, (tk_open_async){0}))
            return false;
        open->first_free = (uint32_t)open->spans.count;
    }
    uint32_t *innermost = tk_word_map_get(&open->innermost, key, NULL);
    if (!innermost)
        return false;
    uint32_t number = open->first_free;
    open->first_free = open->spans.items[number - 1].below;
    open->spans.items[number - 1] = (tk_open_async){entry, *innermost};
    *innermost = number;
    return true;
}

tk_str tk_async_names_end(tk_async_names *open, uint64_t key, tk_str name)
{
    uint32_t *innermost = tk_word_map_find(&open->innermost, key);
    uint32_t *link = innermost;
    for (int depth = 0; link && *link && depth < DEEPEST_SEARCH; depth++) {
        uint32_t number = *link;
        tk_open_async *span = &open->spans.items[number - 1];
        tk_str begun = open->names.entries.items[span->name].key;
        if (name.size && !tk_str_equal(name, begun)) {
            link = &span->below;
            continue;
        }
        *link = span->below;
        span->below = open->first_free;
        open->first_free = number;
        if (!*innermost)
            tk_word_map_remove(&open->innermost, innermost);
        return begun;
    }
    return name;
}

void tk_async_names_free(tk_async_names *open)
{
    tk_word_map_free(&open->innermost);
    free(open->spans.items);
    tk_map_free(&open->names);
    *open = (tk_async_names){0};
}

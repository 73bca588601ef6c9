#include "formats/fxt/write/async_names.h"

enum {
    MOST_OPEN_SPANS = 160000,
    MOST_NAME_BYTES = 2 << 20
};

typedef struct named_span {
    tk_stacked stacked;
    uint32_t name; /* in `names` */
} named_span;

bool tk_async_names_begin(tk_async_names *open, uint64_t key, tk_str name)
{
    if (open->spans.count == 0 || open->spans.count > MOST_OPEN_SPANS ||
        tk_map_bytes(&open->names) > MOST_NAME_BYTES) {
        tk_async_names_free(open);
        open->stacks = TK_WORD_MAP_OF(tk_span_number);
        open->spans = TK_SPAN_POOL_OF(named_span);
    }
    name.hash = tk_str_hash(name);
    uint32_t entry = tk_map_index(&open->names, name, name.hash);
    if (entry == TK_MAP_ABSENT && (entry = tk_map_add(&open->names, name)) == TK_MAP_ABSENT)
        return false;
    tk_span_number *stack = tk_word_map_get(&open->stacks, key, NULL);
    named_span *span = stack ? tk_span_pool_push(&open->spans, stack) : NULL;
    if (span)
        *span = (named_span){{span->stacked.below, name.hash, 0}, entry};
    return span;
}

tk_str tk_async_names_end(tk_async_names *open, uint64_t key, tk_str name)
{
    tk_span_number *stack = tk_word_map_find(&open->stacks, key);
    tk_span_number *link =
        stack ? tk_span_pool_search(&open->spans, stack, tk_hash_if_given(name), 0) : NULL;
    if (!link)
        return name;
    const named_span *span = tk_span_pool_pop(&open->spans, link);
    if (!*stack)
        tk_word_map_remove(&open->stacks, stack);
    return name.size ? name : open->names.entries.items[span->name].key;
}

void tk_async_names_free(tk_async_names *open)
{
    tk_word_map_free(&open->stacks);
    tk_span_pool_free(&open->spans);
    tk_map_free(&open->names);
}

#include "model/signatures.h"

#include <stdlib.h>

enum {
    MOST_IN_A_BUCKET = 12
};

static size_t keys_size(const tk_arg *list, uint32_t count)
{
    size_t size = 0;
    for (uint32_t index = 0; index < count; index++)
        size += sizeof *list + list[index].key.size + 8;
    return size;
}

/* The hash goes with the string, so later tables need not work it out for each event. */
static tk_str keep(tk_signatures *signatures, tk_str text)
{
    text.hash = tk_str_hash(text);
    return tk_arena_copy(&signatures->arena, text);
}

static tk_signature *add(tk_signatures *signatures, const tk_event *event, size_t bucket)
{
    size_t count = (size_t)event->arg_count + event->field_count;
    size_t own_size = signatures->own_size + count * signatures->own_item_size;
    size_t cost = sizeof(tk_signature) + 32 + own_size + event->name.size + event->category.size +
                  keys_size(event->args, event->arg_count) +
                  keys_size(event->fields, event->field_count);
    if (cost > TK_MIN(signatures->most_bytes - signatures->bytes, (size_t)TK_LARGEST_SIGNATURE))
        return NULL;
    signatures->bytes += cost;
    tk_signature *signature =
        tk_arena_take(&signatures->arena, sizeof *signature + count * sizeof(tk_arg) + own_size);
    if (!signature || !TK_RESERVE(signatures->list, 1) ||
        (!signatures->buckets &&
         !(signatures->buckets = calloc(TK_SIGNATURE_BUCKETS, sizeof(tk_signature *))))) {
        signatures->arena.failed = true;
        return NULL;
    }
    tk_arg *list = (tk_arg *)(signature + 1);
    *signature = (tk_signature){.event = {.phase = event->phase,
                                          .flags = event->flags & (uint16_t)~TK_SORT_FLAGS,
                                          .name = keep(signatures, event->name),
                                          .category = keep(signatures, event->category),
                                          .args = list,
                                          .arg_count = event->arg_count,
                                          .fields = list + event->arg_count,
                                          .field_count = event->field_count},
                                .print = tk_fingerprint_of(event),
                                .next = signatures->buckets[bucket],
                                .number = (uint32_t)signatures->list.count,
                                .own = memset(list + count, 0, own_size)};
    for (size_t index = 0; index < count; index++) {
        const tk_arg *item = index < event->arg_count ? &event->args[index]
                                                      : &event->fields[index - event->arg_count];
        list[index] = (tk_arg){.key = keep(signatures, item->key), .type = item->type};
        signature->has_texts |= tk_type_has_text(item->type);
    }
    if (signatures->arena.failed)
        return NULL;
    signatures->list.items[signatures->list.count++] = signature;
    return signatures->buckets[bucket] = signature;
}

tk_signature *tk_signatures_get(tk_signatures *signatures, const tk_event *event, size_t bucket)
{
    if (!signatures->buckets)
        return add(signatures, event, bucket);
    tk_fingerprint print = tk_fingerprint_of(event);
    int passed = 0;
    for (tk_signature **link = &signatures->buckets[bucket], *signature; (signature = *link);
         link = &signature->next) {
        if (tk_has_signature(event, print, signature)) {
            *link = signature->next;
            signature->next = signatures->buckets[bucket];
            return signatures->buckets[bucket] = signature;
        }
        passed++;
    }
    return passed < MOST_IN_A_BUCKET ? add(signatures, event, bucket) : NULL;
}

void tk_signatures_free(tk_signatures *signatures)
{
    free(signatures->buckets);
    free(signatures->list.items);
    tk_arena_free(&signatures->arena);
    *signatures = (tk_signatures){.most_bytes = signatures->most_bytes,
                                  .own_size = signatures->own_size,
                                  .own_item_size = signatures->own_item_size};
}

#include "ops/cut/member_store.h"

#include <stdlib.h>

#include "base/json_text.h"

const char *tk_stored_key(tk_stored_kind kind)
{
    static const char *const keys[] = {"mergedLabels", "mergedInputs", "stackFrames"};
    return keys[kind];
}

tk_stored_kind tk_stored_kind_of(tk_str key)
{
    tk_stored_kind kind = 0;
    while (kind < TK_STORED_KINDS && !tk_str_equal(key, tk_str_from(tk_stored_key(kind))))
        kind++;
    return kind;
}

static tk_str member_of(tk_str object, const char *key)
{
    tk_str value;
    return tk_json_find(object, key, &value) ? value : TK_STR("");
}

tk_stored_item tk_stored_item_of(tk_str text)
{
    if (!tk_str_starts_with(text, TK_STR("{")))
        return (tk_stored_item){text, text, TK_STR(""), TK_STR("")};
    return (tk_stored_item){text, member_of(text, "label"), member_of(text, "pids"),
                            member_of(text, "topLevel")};
}

typedef struct item_reader {
    tk_member_store *store;
    tk_stored_kind kind;
} item_reader;

static tracekit_status store_item(void *context, tk_str key, tk_str value)
{
    const item_reader *reader = context;
    tk_member_store *store = reader->store;
    tk_str text = tk_arena_copy(&store->arena, value);
    bool stored = !store->arena.failed;
    if (reader->kind == TK_STORED_FRAMES) {
        char *plain = tk_arena_take(&store->arena, key.size + 1UL);
        tk_str *frame =
            plain
                ? tk_map_get(&store->frames,
                             tk_str_of(plain, (size_t)(tk_put_json_unescaped(plain, key) - plain)),
                             NULL)
                : NULL;
        stored &= frame != NULL;
        if (frame)
            *frame = text;
    } else {
        stored = stored && TK_PUSH(store->lists[reader->kind], tk_stored_item_of(text));
    }
    return stored ? TRACEKIT_OK : tk_fail_memory(store->items.error);
}

static void read_piece(tk_member_store *store, tk_source *stage, const tk_event *piece)
{
    item_reader reader = {store, tk_stored_kind_of(piece->name)};
    if (reader.kind == TK_STORED_KINDS || store->is_refused[reader.kind])
        return;
    tk_json_items *items = &store->items;
    items->visit = store_item;
    items->context = &reader;
    items->error = &stage->error;
    tk_json_items_add(items, tk_member_text(piece));
    uint64_t size = store->arena.size + tk_map_bytes(&store->frames) + items->item.size +
                    items->index * sizeof(tk_stored_item);
    store->is_seen[reader.kind] = true;
    store->is_refused[reader.kind] =
        size > TK_MAX(stage->options.memory, TK_MIB(64)) ||
        items->opening != (reader.kind == TK_STORED_FRAMES ? '{' : '[');
    if (store->is_refused[reader.kind] || !(piece->flags & TK_MEMBER_CONTINUES)) {
        tk_buffer_free(&items->item);
        *items = (tk_json_items){0};
    }
}

tracekit_status tk_member_store_load(tk_member_store *store, tk_source *stage)
{
    TK_TRY(tk_rewind_input(stage));
    tk_batch batch = {0};
    bool is_done = false;
    while (!is_done && !stage->error.status && tk_pull_input(stage, &batch) == TRACEKIT_OK) {
        for (size_t index = 0; index < batch.events.count; index++) {
            if (batch.events.items[index].phase == TRACEKIT_PHASE_MEMBER)
                read_piece(store, stage, &batch.events.items[index]);
        }
        is_done = stage->input->sorted && tk_event_is_timed(&TK_LAST(batch.events));
    }
    tk_batch_free(&batch);
    TK_TRY(stage->error.status);
    return tk_rewind_input(stage);
}

void tk_member_store_free(tk_member_store *store)
{
    for (size_t kind = 0; kind < TK_COUNT(store->lists); kind++)
        free(store->lists[kind].items);
    tk_map_free(&store->frames);
    tk_arena_free(&store->arena);
    tk_buffer_free(&store->items.item);
}

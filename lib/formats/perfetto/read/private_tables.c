#include "formats/perfetto/read/private_tables.h"

#include <stdlib.h>

#include "formats/shapes/apply.h"

void tk_pb_start_own_tables(tk_pb_own_tables *tables, tk_pb_reading *reading,
                            tk_pb_sequence *sequence)
{
    tk_arena_free(&tables->arena);
    tk_word_map_free(&tables->tracks);
    tables->reading = reading;
    tables->sequence = sequence;
    tables->arena.budget = &reading->budget;
    tables->tracks = TK_WORD_MAP_WITHIN(&reading->budget, tk_pb_definition);
    tables->shapes.count = tables->current.count = 0;
    memset(tables->recent, 0, sizeof tables->recent);
}

void tk_pb_free_own_tables(tk_pb_own_tables *tables)
{
    tk_arena_free(&tables->arena);
    tk_word_map_free(&tables->tracks);
    free(tables->shapes.items);
    free(tables->current.items);
}

static void define(tk_pb_own_tables *tables, tk_pb_definition *entry, tk_str bytes)
{
    *entry = (tk_pb_definition){.bytes = tk_arena_copy(&tables->arena, bytes)};
    if (tables->arena.failed)
        tk_fail_memory(tables->reading->error);
}

const tk_shape *tk_pb_take_shape(tk_pb_own_tables *tables, uint64_t head, tk_note_bytes *body)
{
    uint64_t index = head >> TK_PB_NOTE_INDEX_SHIFT;
    if (!(head & TK_PB_NOTE_DEFINES))
        return tk_pb_shape_at(tables, index);
    tk_str bytes = tk_note_sized(body);
    if (index == 0)
        return tk_shape_read(bytes, &tables->reading->batch->arena);
    if (index > TK_PB_MAX_SHAPE_INDEX || bytes.size > TK_PB_LONGEST_LISTED_SHAPE)
        return NULL;
    while (tables->shapes.count < index) {
        if (!TK_PUSH(tables->shapes, (tk_pb_definition){0}))
            return tk_pb_check(tables->reading, NULL);
    }
    define(tables, &tables->shapes.items[index - 1], bytes);
    return tk_pb_shape_at(tables, index);
}

uint16_t *tk_pb_current_shape(tk_pb_own_tables *tables, uint64_t name, tk_pb_record_kind kind)
{
    if (name > TK_PB_MAX_NAME_IID)
        return NULL;
    while (tables->current.count <= name) {
        if (!TK_PUSH(tables->current, (tk_pb_current_shapes){0}))
            return tk_pb_check(tables->reading, NULL);
    }
    return &tables->current.items[name].of_kind[kind];
}

bool tk_pb_read_alone(tk_pb_own_tables *tables, uint64_t head, tk_note_bytes body, tk_event *event)
{
    const tk_shape *shape = tk_pb_take_shape(tables, head, &body);
    tk_event_start(event, tk_pb_place(tables->reading));
    bool is_valid = shape && tk_shape_apply(shape, body, 0, event, &tables->reading->batch->arena);
    tk_event_forget_length(event);
    return is_valid;
}

bool tk_pb_define_track(tk_pb_own_tables *tables, uint64_t uuid, tk_str body)
{
    tk_pb_definition *entry =
        tk_pb_check(tables->reading, tk_word_map_get(&tables->tracks, uuid, NULL));
    if (entry)
        define(tables, entry, body);
    tables->recent[uuid % TK_PB_RECENT_MODELS].batch = 0;
    return uuid != 0;
}

const tk_event *tk_pb_find_model(tk_pb_own_tables *tables, uint64_t uuid)
{
    tk_pb_reading *reading = tables->reading;
    tk_pb_definition *entry = tk_word_map_find(&tables->tracks, uuid);
    if (!entry)
        return NULL;
    if (entry->batch != reading->batch_number) {
        tk_event *event = tk_arena_take(&reading->batch->arena, sizeof *event);
        tk_note_bytes body = tk_note_bytes_of(entry->bytes.data, entry->bytes.size);
        bool is_valid = event && tk_pb_read_alone(tables, TK_PB_NOTE_DEFINES, body, event);
        entry->copy = is_valid ? event : NULL;
        entry->batch = reading->batch_number;
    }
    tables->recent[uuid % TK_PB_RECENT_MODELS] =
        (struct tk_pb_recent_model){uuid, reading->batch_number, entry->copy};
    return entry->copy;
}

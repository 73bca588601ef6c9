/*
 * FXT joins a flow's records by id alone, and Chrome's model also by category and name. So each
 * takes the label of the first one read, and keeps its own in fields where that differs.
 */
#include "formats/fxt/read/reading.h"

enum {
    FLOWS_PER_GENERATION = 160000,
    MOST_LABEL_BYTES = 4 << 20
};

static void forget_old_flows(tk_fxt_reading *reading)
{
    bool forget_all = tk_map_bytes(&reading->flow_labels) > MOST_LABEL_BYTES;
    if (!forget_all && reading->flows[0].count < FLOWS_PER_GENERATION)
        return;
    tk_word_map_free(&reading->flows[1]);
    if (forget_all) {
        tk_word_map_free(&reading->flows[0]);
        tk_map_clear(&reading->flow_labels);
    }
    reading->flows[1] = reading->flows[0];
    reading->flows[0] = TK_WORD_MAP_OF(uint64_t);
}

static uint32_t intern(tk_map *labels, tk_str text)
{
    uint32_t entry = tk_map_index(labels, text, tk_str_hash(text));
    return entry == TK_MAP_ABSENT ? tk_map_add(labels, text) : entry;
}

static void relabel(tk_fxt_reading *reading, tk_event *event, tk_str *text, uint16_t flag,
                    tk_str field, uint32_t label)
{
    tk_arena *arena = &reading->batch->arena;
    tk_str first = reading->flow_labels.entries.items[label].key;
    if (tk_str_equal(*text, first))
        return;
    tk_event_set_field(event, tk_arg_of_string(field, *text), arena);
    *text = tk_arena_copy(arena, first);
    event->flags = first.size ? event->flags | flag : event->flags & (uint16_t)~flag;
}

void tk_fxt_label_flow(tk_fxt_reading *reading, tk_event *event, uint64_t id)
{
    forget_old_flows(reading);
    uint32_t *labels = tk_word_map_find(&reading->flows[0], id);
    if (labels || (labels = tk_word_map_find(&reading->flows[1], id))) {
        relabel(reading, event, &event->name, TK_HAS_NAME, TK_STR("fxt_name"), labels[0]);
        relabel(reading, event, &event->category, TK_HAS_CATEGORY, TK_STR("fxt_cat"), labels[1]);
        return;
    }
    uint32_t name = intern(&reading->flow_labels, event->name);
    uint32_t category = intern(&reading->flow_labels, event->category);
    if (name == TK_MAP_ABSENT || category == TK_MAP_ABSENT ||
        !(labels = tk_word_map_get(&reading->flows[0], id, NULL))) {
        tk_fail_memory(reading->error);
        return;
    }
    labels[0] = name;
    labels[1] = category;
}

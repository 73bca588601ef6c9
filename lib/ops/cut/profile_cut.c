#include "ops/cut/profile_cut.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/json_parts.h"
#include "base/json_text.h"
#include "base/number_format.h"
#include "base/text_parts.h"
#include "model/edit.h"

/* The items of a record's new arrays. */
typedef struct arrays {
    tk_buffer nodes;
    tk_buffer samples;
    tk_buffer deltas;
    tk_buffer gaps;
    const uint64_t *kept;
    size_t count;
} arrays;

static void separate(tk_buffer *text)
{
    if (text->size && !strchr("{[", text->data[text->size - 1]))
        tk_buffer_add_byte(text, ',');
}

static void add_time(tk_buffer *text, const char *key, int64_t time)
{
    char digits[TK_NUMBER_MAX];
    separate(text);
    if (key)
        tk_buffer_printf(text, "\"%s\":", key);
    tk_buffer_add(text, digits, (size_t)(tk_put_microseconds(digits, time) - digits));
}

static void add_number(tk_buffer *text, int64_t number)
{
    char digits[TK_NUMBER_MAX];
    separate(text);
    tk_buffer_add(text, digits, (size_t)(tk_put_int(digits, number) - digits));
}

static void add_array(tk_buffer *text, const char *key, const tk_buffer *items)
{
    text->failed |= items->failed;
    if (!items->size)
        return;
    separate(text);
    tk_buffer_printf(text, "\"%s\":[", key);
    tk_buffer_add_str(text, tk_buffer_str(items));
    tk_buffer_add_byte(text, ']');
}

static void add_node(tk_buffer *text, const tk_v8_node *node, const tk_v8_node *parent)
{
    separate(text);
    tk_buffer_add_text(text, "{\"callFrame\":");
    if (node->call_frame.size)
        tk_buffer_add_str(text, node->call_frame);
    else
        tk_buffer_printf(text, "{\"functionName\":\"%.*s\",\"scriptId\":0}",
                         TK_STR_ARGS(tk_v8_function_of(node).name));
    tk_buffer_printf(text, ",\"id\":%" PRId64, node->id);
    if (parent)
        tk_buffer_printf(text, ",\"parent\":%" PRId64, parent->id);
    tk_buffer_add_byte(text, '}');
}

/* Viewers take the first node for the root, and want all others under it. */
static void add_path(tk_profile_cut *cut, tk_v8_tree *tree, int64_t id, tk_buffer *text)
{
    tk_v8_node *node = tk_v8_node_of(tree, id);
    if (node && node->mark == cut->mark)
        return;
    tk_v8_node *root = tk_v8_is_root(tree->first) ? tree->first : NULL;
    for (cut->path.count = 0; node && node->mark != cut->mark;
         node = node->parent ? node->parent : root) {
        node->mark = cut->mark;
        text->failed |= !TK_PUSH(cut->path, node);
    }
    while (cut->path.count) {
        node = cut->path.items[--cut->path.count];
        add_node(text, node, node->parent || node == root ? node->parent : root);
    }
}

static void add_samples(tk_profile_cut *cut, tk_v8_record *record, bool starts, arrays *out)
{
    tk_v8_samples samples = tk_v8_load(cut->profiles, record);
    for (size_t done = 0; done < out->count && tk_v8_next_sample(&samples);) {
        uint64_t index = samples.count - 1;
        if (out->kept && (uint32_t)out->kept[done] != index)
            continue;
        if (starts && done == 0 && cut->clips)
            cut->start_time = cut->sample_time = cut->event_time = samples.time;
        index += record->first_sample;
        if (cut->next_sample && (samples.follows_gap || index != cut->next_sample))
            add_number(&out->gaps, (int64_t)done);
        add_path(cut, &record->profile->tree, samples.node, &out->nodes);
        add_number(&out->samples, samples.node);
        add_time(&out->deltas, NULL, tk_subtract_clamped(samples.time, cut->sample_time));
        cut->sample_time = samples.time;
        cut->next_sample = index + 1;
        done++;
    }
}

static bool is_listed(tk_str key, const char *list)
{
    tk_str member;
    for (size_t cursor = 0; tk_next_in_list(tk_str_from(list), &cursor, &member);) {
        if (tk_str_equal(key, member))
            return true;
    }
    return false;
}

/* For an array that has an item for each sample. */
static void add_kept_items(tk_buffer *text, tk_str array, const arrays *out)
{
    tk_buffer_add_byte(text, '[');
    tk_str item;
    size_t done = 0;
    for (size_t cursor = 0, index = 0;
         done < out->count && tk_json_next_item(array, &cursor, &item); index++) {
        if (out->kept && (uint32_t)out->kept[done] != index)
            continue;
        tk_buffer_add_text(text, done++ ? "," : "");
        tk_buffer_add_str(text, item);
    }
    tk_buffer_add_byte(text, ']');
}

/* Adds the members that are not written anew. */
static void add_others(tk_buffer *text, tk_str object, const arrays *out)
{
    static const char written[] = "cpuProfile,profile,nodes,head,samples,timeDeltas,timestamps,"
                                  "startTime,endTime," TK_V8_GAPS_KEY;
    tk_str key;
    tk_str value;
    for (size_t cursor = 0; tk_json_next_member(object, &cursor, &key, &value);) {
        if (is_listed(key, written))
            continue;
        separate(text);
        tk_buffer_add(text, key.data - 1, key.size + strlen("\"\":"));
        if (out && value.data[0] == '[' && is_listed(key, "lines,columns"))
            add_kept_items(text, value, out);
        else
            tk_buffer_add_str(text, value);
    }
}

static tk_str data_of(const tk_v8_record *record)
{
    const tk_arg *data = tk_v8_data(&record->event);
    return data ? data->text : TK_STR("");
}

/* A chunk has its deltas beside the profile, and a whole profile within. */
static void add_data(tk_buffer *text, const tk_profile_cut *cut, const tk_v8_record *record,
                     const arrays *out)
{
    tk_str inner;
    tk_buffer_add_text(text, "{\"cpuProfile\":{");
    add_array(text, "nodes", &out->nodes);
    add_array(text, "samples", &out->samples);
    if (record->kind == TK_V8_WHOLE) {
        add_array(text, "timeDeltas", &out->deltas);
        add_time(text, "startTime", cut->start_time);
        add_time(text, "endTime", cut->sample_time);
    }
    if (tk_json_find(data_of(record), "cpuProfile", &inner))
        add_others(text, inner, out);
    tk_buffer_add_byte(text, '}');
    if (record->kind != TK_V8_WHOLE)
        add_array(text, "timeDeltas", &out->deltas);
    add_array(text, TK_V8_GAPS_KEY, &out->gaps);
    add_others(text, data_of(record), out);
    tk_buffer_add_byte(text, '}');
}

/* The batch's copy of a loaded record, or NULL. */
static tk_event *add_record(const tk_profile_cut *cut, const tk_v8_record *record,
                            const tk_buffer *data, tk_batch *batch)
{
    tk_arg *own = tk_v8_data(&record->event);
    if (own && data)
        own->text = TK_STR("{}");
    if (!tk_batch_add_copy(batch, &record->event) || (data && data->failed)) {
        batch->arena.failed = true;
        return NULL;
    }
    tk_event *event = &TK_LAST(batch->events);
    if (data)
        tk_event_set_arg(event,
                         tk_arg_of_text(TK_STR("data"), TRACEKIT_TYPE_JSON,
                                        tk_arena_copy(&batch->arena, tk_buffer_str(data))),
                         &batch->arena);
    tk_id tid = record->profile->first->event.tid;
    if (cut->moves_chunks && !tk_same_spelling(tid, event->tid)) {
        event->tid = tid;
        if (tk_id_is_text(tid))
            event->tid.text = tk_arena_copy(&batch->arena, tk_id_text(tid)).data;
        tk_strip_times(event);
    }
    return event;
}

void tk_keep_record(const tk_profile_cut *cut, tk_v8_record *record, tk_batch *batch)
{
    tk_v8_load(cut->profiles, record);
    add_record(cut, record, NULL, batch);
}

static void set_time(tk_event *event, int64_t time)
{
    if (!event || event->time == time)
        return;
    event->time = time;
    event->flags |= TK_HAS_TIME;
    tk_strip_times(event);
}

/* Where the profile has none, one is made from its first chunk. */
static void add_start(tk_profile_cut *cut, tk_v8_profile *profile, bool is_clipped, tk_batch *batch)
{
    tk_v8_record *first = profile->first;
    tk_buffer data = {0};
    tk_v8_load(cut->profiles, first);
    tk_buffer_add_byte(&data, '{');
    add_time(&data, "startTime", cut->start_time);
    if (first->kind == TK_V8_START)
        add_others(&data, data_of(first), NULL);
    tk_buffer_add_byte(&data, '}');
    tk_event *start = add_record(cut, first, &data, batch);
    tk_buffer_free(&data);
    if (start)
        start->name = TK_STR(TK_V8_START_NAME);
    if (is_clipped)
        set_time(start, cut->start_time);
    else if (first + 1 < profile->end)
        set_time(start, TK_MIN(first->event.time, first[1].event.time));
    cut->event_time = start ? start->time : 0;
}

void tk_cut_record(tk_profile_cut *cut, tk_v8_record *record, const uint64_t *kept, size_t count,
                   tk_batch *batch)
{
    tk_v8_profile *profile = record->profile;
    bool starts = cut->profile != profile;
    if (starts) {
        cut->profile = profile;
        cut->start_time = cut->sample_time = profile->start_time;
        cut->event_time = INT64_MIN;
        cut->next_sample = 0;
    }
    arrays out = {.kept = kept, .count = TK_MIN(count, record->sample_count)};
    tk_buffer data = {0};
    if (out.count) {
        add_samples(cut, record, starts, &out);
        add_data(&data, cut, record, &out);
    }
    if (starts && record->kind != TK_V8_WHOLE)
        add_start(cut, profile, cut->clips && out.count, batch);
    tk_event *event = out.count ? add_record(cut, record, &data, batch) : NULL;
    if (event && cut->clips)
        set_time(event, cut->event_time = TK_MAX(cut->event_time, cut->sample_time));
    tk_buffer_free(&data);
    tk_buffer_free(&out.nodes);
    tk_buffer_free(&out.samples);
    tk_buffer_free(&out.deltas);
    tk_buffer_free(&out.gaps);
}

void tk_profile_cut_free(tk_profile_cut *cut)
{
    free((void *)cut->path.items);
}

#include "model/v8_profile.h"

#include "base/json_parts.h"
#include "base/json_text.h"
#include "base/number_format.h"
#include "base/number_parse.h"

enum {
    ROOT_ID = 1,
    MICROSECONDS = 3, /* the powers of ten that give nanoseconds */
    SECONDS = 9
};

/* What a sample that is not a number refers to. */
#define NO_ID (-1)

tk_arg *tk_v8_data(const tk_event *event)
{
    tk_arg *data = TK_ARG(event, "data");
    return data && data->type == TRACEKIT_TYPE_JSON && tk_str_starts_with(data->text, TK_STR("{"))
               ? data
               : NULL;
}

tk_v8_kind tk_v8_kind_by_name(const tk_event *event)
{
    if (TK_STR_IS(event->name, TK_V8_WHOLE_NAME))
        return tk_v8_data(event) ? TK_V8_WHOLE : TK_V8_NONE;
    if (event->phase != 'P' || TK_FIELD(event, "sf") || TK_FIELD(event, "stack"))
        return TK_V8_NONE;
    if (TK_STR_IS(event->name, TK_V8_CHUNK_NAME))
        return TK_V8_CHUNK;
    return TK_STR_IS(event->name, TK_V8_START_NAME) ? TK_V8_START : TK_V8_NONE;
}

/* The outer object's members outrank those of the profile within it. */
static void read_parts(tk_str object, tk_v8_parts *parts, tk_str *inner)
{
    const struct {
        const char *key;
        tk_str *value;
    } wanted[] = {{"nodes", &parts->nodes},
                  {"head", &parts->head},
                  {"samples", &parts->samples},
                  {"timeDeltas", &parts->deltas},
                  {"timestamps", &parts->timestamps},
                  {"startTime", &parts->start},
                  {"endTime", &parts->end},
                  {TK_V8_GAPS_KEY, &parts->gaps},
                  {"cpuProfile", inner},
                  {"profile", inner}};
    tk_str key;
    tk_str value;
    for (size_t cursor = 0; tk_json_next_member(object, &cursor, &key, &value);) {
        for (size_t index = 0; index < TK_COUNT(wanted); index++) {
            if (!wanted[index].value->size && tk_str_equal(key, tk_str_from(wanted[index].key)))
                *wanted[index].value = value;
        }
    }
}

tk_v8_parts tk_v8_parts_of(tk_str object)
{
    tk_v8_parts parts = {0};
    tk_str inner = {0};
    read_parts(object, &parts, &inner);
    read_parts(inner, &parts, &inner);
    return parts;
}

static bool read_time(tk_str text, int scale, int64_t *time)
{
    return text.size && tk_parse_scaled(tk_unquoted(text), scale, time, NULL);
}

/* The old form gives its start and end in seconds. */
static bool read_bound(const tk_v8_parts *parts, tk_str text, int64_t *time)
{
    return read_time(text, parts->head.size ? SECONDS : MICROSECONDS, time);
}

bool tk_v8_start_time(const tk_v8_parts *parts, int64_t *time)
{
    return read_bound(parts, parts->start, time);
}

/* Adds the text up to the end of `time`, shifted, and returns the rest. */
static tk_str add_shifted(tk_buffer *out, tk_str text, tk_str time, int scale, int64_t shift)
{
    int64_t value;
    if (!read_time(time, scale, &value))
        return text;
    char digits[TK_NUMBER_MAX];
    char *end = tk_put_microseconds(digits, tk_add_clamped(value, shift));
    tk_buffer_add_str(out, tk_text_before(text, time));
    tk_buffer_add(out, digits, (size_t)(end - digits));
    tk_buffer_add_text(out, scale == SECONDS ? "e-6" : "");
    return tk_text_after(text, time);
}

static tk_str add_all_shifted(tk_buffer *out, tk_str text, tk_str object, int64_t shift)
{
    tk_str key;
    tk_str value;
    int scale = tk_json_find(object, "head", &value) ? SECONDS : MICROSECONDS;
    for (size_t cursor = 0; tk_json_next_member(object, &cursor, &key, &value);) {
        tk_str time;
        if (TK_STR_IS(key, "startTime") || TK_STR_IS(key, "endTime"))
            text = add_shifted(out, text, value, scale, shift);
        else if (TK_STR_IS(key, "cpuProfile"))
            text = add_all_shifted(out, text, value, shift);
        for (size_t at = 0; TK_STR_IS(key, "timestamps") && tk_json_next_item(value, &at, &time);)
            text = add_shifted(out, text, time, MICROSECONDS, shift);
    }
    return text;
}

void tk_v8_shift(tk_event *event, int64_t shift, tk_arena *arena)
{
    tk_arg *data = tk_v8_data(event);
    if (!data || shift == 0)
        return;
    tk_buffer text = {0};
    tk_str rest = add_all_shifted(&text, data->text, data->text, shift);
    if (rest.size < data->text.size) {
        tk_buffer_add_str(&text, rest);
        data->text = tk_arena_copy(arena, tk_buffer_str(&text));
    }
    arena->failed |= text.failed;
    tk_buffer_free(&text);
}

tk_v8_tree tk_v8_tree_in(tk_arena *arena)
{
    return (tk_v8_tree){.arena = arena, .by_id = TK_WORD_MAP_WITHIN(arena->budget, tk_v8_node *)};
}

static void append(tk_v8_tree *tree, tk_v8_node *node)
{
    *(tree->last ? &tree->last->next : &tree->first) = node;
    tree->last = node;
    node->next = NULL;
}

tk_v8_node *tk_v8_node_of(tk_v8_tree *tree, int64_t id)
{
    tk_v8_node **slot = tk_word_map_get(&tree->by_id, (uint64_t)id, NULL);
    tree->arena->failed |= !slot;
    if (slot && !*slot && (*slot = tk_arena_take(tree->arena, sizeof **slot))) {
        **slot = (tk_v8_node){.id = id};
        append(tree, *slot);
    }
    return slot ? *slot : NULL;
}

/* A program that saves a profile again may write 2 as 2.0. */
static int64_t number_or(tk_str text, int64_t otherwise)
{
    int64_t number;
    bool is_whole = text.size && tk_parse_int(tk_unquoted(text), &number);
    if (text.size && !is_whole && !tk_parse_scaled(tk_unquoted(text), 0, &number, &is_whole))
        return otherwise;
    return is_whole ? number : otherwise;
}

/* The members of a node or of its call frame; the old form has both in one object. */
typedef struct node_parts {
    tk_str id, parent, children, call_frame, name, url, line, column;
} node_parts;

static node_parts node_parts_of(tk_str object)
{
    node_parts parts = {0};
    tk_str key;
    tk_str value;
    for (size_t cursor = 0; tk_json_next_member(object, &cursor, &key, &value);) {
        if (TK_STR_IS(key, "id"))
            parts.id = value;
        else if (TK_STR_IS(key, "parent"))
            parts.parent = value;
        else if (TK_STR_IS(key, "children"))
            parts.children = value;
        else if (TK_STR_IS(key, "callFrame") && value.data[0] == '{')
            parts.call_frame = value;
        else if (TK_STR_IS(key, "functionName") && value.data[0] == '"')
            parts.name = tk_unquoted(value);
        else if (TK_STR_IS(key, "url") && value.data[0] == '"')
            parts.url = tk_unquoted(value);
        else if (TK_STR_IS(key, "lineNumber"))
            parts.line = value;
        else if (TK_STR_IS(key, "columnNumber"))
            parts.column = value;
    }
    return parts;
}

/* A call frame counts lines and columns from 0, and the old form from 1. */
static tk_str keep_call_frame(tk_v8_tree *tree, const node_parts *parts)
{
    if (parts->call_frame.size)
        return tk_arena_copy(tree->arena, parts->call_frame);
    tk_buffer text = {0};
    tk_buffer_printf(
        &text,
        "{\"functionName\":\"%.*s\",\"url\":\"%.*s\",\"lineNumber\":%lld,\"columnNumber\":%lld}",
        TK_STR_ARGS(parts->name), TK_STR_ARGS(parts->url),
        (long long)TK_MAX(number_or(parts->line, 0), 0) - 1,
        (long long)TK_MAX(number_or(parts->column, 0), 0) - 1);
    tk_str kept = tk_arena_copy(tree->arena, tk_buffer_str(&text));
    tree->arena->failed |= text.failed;
    tk_buffer_free(&text);
    return kept;
}

/* A node names its parent, or lists its children: by their ids, or in the old form in place. */
static tk_v8_node *add_node(tk_v8_tree *tree, tk_str object)
{
    node_parts parts = node_parts_of(object);
    int64_t id = number_or(parts.id, INT64_MIN);
    tk_v8_node *node = id == INT64_MIN ? NULL : tk_v8_node_of(tree, id);
    if (!node)
        return NULL;
    if (!node->call_frame.size)
        node->call_frame = keep_call_frame(tree, &parts);
    /* No node has the id 0, which some producers give as the root's parent. */
    int64_t parent = number_or(parts.parent, 0);
    if (parent > 0)
        node->parent = tk_v8_node_of(tree, parent);
    tk_str item;
    for (size_t cursor = 0; tk_json_next_item(parts.children, &cursor, &item);) {
        tk_v8_node *child = item.data[0] == '{' ? add_node(tree, item)
                                                : tk_v8_node_of(tree, number_or(item, NO_ID));
        if (child)
            child->parent = node;
    }
    return node;
}

void tk_v8_tree_add(tk_v8_tree *tree, const tk_v8_parts *parts)
{
    tk_str item;
    add_node(tree, parts->head);
    for (size_t cursor = 0; tk_json_next_item(parts->nodes, &cursor, &item);)
        add_node(tree, item);
}

void tk_v8_tree_finish(tk_v8_tree *tree)
{
    enum {
        CLIMBED = 1,
        PLACED
    };
    /* While `next` is rebuilt, `data` holds the old order. */
    for (tk_v8_node *node = tree->first; node; node = node->next)
        node->data = node->next;
    tk_v8_node *start = tree->first;
    tree->first = tree->last = NULL;
    for (; start; start = start->data) {
        tk_v8_node *below = NULL;
        for (tk_v8_node *node = start; node && !node->mark; node = node->parent) {
            node->mark = CLIMBED;
            node->next = below;
            below = node;
            if (node->parent && node->parent->mark == CLIMBED)
                node->parent = NULL;
        }
        for (tk_v8_node *node; (node = below);) {
            below = node->next;
            node->mark = PLACED;
            append(tree, node);
        }
    }
    for (tk_v8_node *node = tree->first; node; node = node->next) {
        node->mark = 0;
        node->data = NULL;
    }
}

void tk_v8_tree_free(tk_v8_tree *tree)
{
    tk_word_map_free(&tree->by_id);
}

static int64_t counted_from_one(tk_str text)
{
    int64_t number = number_or(text, -1);
    return number < 0 ? 0 : tk_add_clamped(number, 1);
}

tk_v8_function tk_v8_function_of(const tk_v8_node *node)
{
    if (!node->call_frame.size)
        return (tk_v8_function){.name = node->id == ROOT_ID && !node->parent ? TK_STR("(root)")
                                                                             : TK_STR("(unknown)")};
    node_parts parts = node_parts_of(node->call_frame);
    return (tk_v8_function){parts.name, parts.url, counted_from_one(parts.line),
                            counted_from_one(parts.column)};
}

bool tk_v8_is_root(const tk_v8_node *node)
{
    return !node->parent && TK_STR_IS(tk_v8_function_of(node).name, "(root)");
}

bool tk_v8_is_placeholder(const tk_v8_node *node)
{
    return tk_v8_is_root(node) || TK_STR_IS(tk_v8_function_of(node).url, "native dummy.js");
}

enum {
    SAMPLES,
    TIMES,
    GAPS
};

static void find_next_gap(tk_v8_samples *samples)
{
    tk_str item;
    bool found = tk_json_next_item(samples->parts.gaps, &samples->cursors[GAPS], &item);
    samples->next_gap = found ? (uint64_t)number_or(item, -1) : UINT64_MAX;
}

tk_v8_samples tk_v8_samples_of(const tk_v8_parts *parts, int64_t time, bool is_whole)
{
    tk_v8_samples samples = {.parts = *parts, .time = time};
    find_next_gap(&samples);
    int64_t end;
    if (!is_whole || parts->deltas.size || parts->timestamps.size ||
        !read_bound(parts, parts->end, &end) || end <= time)
        return samples;
    int64_t count = 0;
    tk_str item;
    for (size_t cursor = 0; tk_json_next_item(parts->samples, &cursor, &item);)
        count++;
    samples.interval = count ? tk_subtract_clamped(end, time) / count : 0;
    return samples;
}

bool tk_v8_next_sample(tk_v8_samples *samples)
{
    const tk_v8_parts *parts = &samples->parts;
    bool is_absolute = !parts->deltas.size && parts->timestamps.size;
    tk_str node;
    tk_str text;
    int64_t time = samples->count ? samples->interval : 0;
    bool has_node = tk_json_next_item(parts->samples, &samples->cursors[SAMPLES], &node);
    bool has_time =
        samples->interval || (tk_json_next_item(is_absolute ? parts->timestamps : parts->deltas,
                                                &samples->cursors[TIMES], &text) &&
                              read_time(text, MICROSECONDS, &time));
    if (!has_node || !has_time) {
        /* The old form can have one time more than it has samples. */
        samples->is_uneven = has_node || (has_time && !is_absolute && !samples->interval);
        return false;
    }
    samples->node = number_or(node, NO_ID);
    samples->time = is_absolute ? time : tk_add_clamped(samples->time, time);
    samples->follows_gap = samples->count++ == samples->next_gap;
    if (samples->follows_gap)
        find_next_gap(samples);
    return true;
}

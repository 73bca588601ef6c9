#include "analysis/spans/args.h"

#include <stdlib.h>

#include "base/json_parts.h"
#include "model/arg_text.h"
#include "model/value_text.h"

bool tk_span_args_keep(tk_span_args *args, tk_str key)
{
    return TK_PUSH(args->keys, key) && TK_PUSH(args->values, (tk_arg){0});
}

static tk_str as_object(tk_buffer *object, const tk_event *event)
{
    object->size = 0;
    for (uint32_t at = 0; at < event->arg_count; at++) {
        if (tk_arg_is_replaced(event, at))
            continue;
        tk_buffer_add_byte(object, object->size ? ',' : '{');
        tk_add_json_string(object, event->args[at].key);
        tk_buffer_add_byte(object, ':');
        tk_add_value(object, &event->args[at]);
    }
    tk_buffer_add_byte(object, '}');
    return tk_buffer_str(object);
}

static bool find_value(tk_span_args *args, const tk_event *event, tk_str key, tk_arg *value)
{
    if (TK_STR_IS(key, TK_ALL_ARGS)) {
        *value = tk_arg_of_text(key, TRACEKIT_TYPE_JSON, as_object(&args->object, event));
        return true;
    }
    const tk_arg *own = tk_find(event->args, event->arg_count, key);
    if (own)
        *value = *own;
    tk_str json;
    return own || (tk_nested_arg(event, key, &json) && tk_value_of_json(json, value, &args->arena));
}

/* Each value is the index of its key, its type, and a word or the size of its text. */
tk_str tk_span_args_pack(tk_span_args *args, const tk_event *event, tk_folding *folding)
{
    tk_buffer *packed = &args->packed;
    packed->size = 0;
    tk_arena_clear(&args->arena);
    for (size_t at = 0; at < args->keys.count && event->arg_count; at++) {
        tk_arg value;
        if (!find_value(args, event, args->keys.items[at], &value))
            continue;
        if (value.type == TRACEKIT_TYPE_STRING)
            value.text = tk_fold_value(folding, value.text);
        bool has_text = tk_type_has_text(value.type);
        tk_buffer_add_varint(packed, at);
        tk_buffer_add_varint(packed, value.type);
        tk_buffer_add_varint(packed, has_text ? value.text.size : value.word);
        if (has_text)
            tk_buffer_add_str(packed, value.text);
    }
    args->failed |=
        packed->failed || packed->size > UINT32_MAX || args->object.failed || args->arena.failed;
    return tk_buffer_str(packed);
}

/* The members of the begin's object that the end's lacks, and then the end's. */
static tk_str join_objects(tk_span_args *args, tk_str begin, tk_str end)
{
    tk_buffer *object = &args->object;
    tk_str key;
    tk_str value;
    tk_map_clear(&args->end_keys);
    for (size_t cursor = 0; tk_json_next_member(end, &cursor, &key, &value);) {
        if (tk_map_index(&args->end_keys, key, tk_str_hash(key)) == TK_MAP_ABSENT)
            args->failed |= tk_map_add(&args->end_keys, key) == TK_MAP_ABSENT;
    }
    object->size = 0;
    tk_buffer_add_byte(object, '{');
    for (size_t cursor = 0; tk_json_next_member(begin, &cursor, &key, &value);) {
        if (tk_map_index(&args->end_keys, key, tk_str_hash(key)) != TK_MAP_ABSENT)
            continue;
        const char *quote = key.data - 1;
        tk_buffer_add(object, quote, (size_t)(value.data + value.size - quote));
        tk_buffer_add_byte(object, ',');
    }
    tk_buffer_add(object, end.data + 1, end.size - 1);
    args->failed |= object->failed;
    return tk_buffer_str(object);
}

static void unpack(tk_span_args *args, tk_str packed)
{
    for (const char *at = packed.data; at < packed.data + packed.size;) {
        size_t index = (size_t)tk_take_varint(&at);
        tk_arg value = {.key = args->keys.items[index], .type = (tracekit_type)tk_take_varint(&at)};
        value.word = tk_take_varint(&at);
        if (tk_type_has_text(value.type)) {
            value.text = tk_str_of(at, (size_t)value.word);
            at += value.text.size;
        }
        tk_arg *kept = &args->values.items[index];
        if (kept->key.size && TK_STR_IS(value.key, TK_ALL_ARGS))
            value.text = join_objects(args, kept->text, value.text);
        *kept = value;
    }
}

void tk_span_args_unpack(tk_span_args *args, tk_str begin, tk_str end)
{
    for (size_t at = 0; at < args->values.count; at++)
        args->values.items[at].key.size = 0;
    unpack(args, begin);
    unpack(args, end);
}

tk_str tk_arg_title(tk_str key, tk_buffer *scratch)
{
    scratch->size = 0;
    tk_buffer_add_text(scratch, "arg:");
    tk_buffer_add_str(scratch, key);
    return TK_STR_IS(key, TK_ALL_ARGS) ? TK_STR("args") : tk_buffer_str(scratch);
}

tk_str tk_shown_value(const tk_arg *value, tk_buffer *scratch)
{
    if (value->type != TRACEKIT_TYPE_BLOB)
        return tk_arg_text(value, scratch);
    scratch->size = 0;
    tk_add_value(scratch, value);
    return tk_unquoted(tk_buffer_str(scratch));
}

void tk_span_args_free(tk_span_args *args)
{
    free(args->keys.items);
    free(args->values.items);
    tk_buffer_free(&args->packed);
    tk_buffer_free(&args->object);
    tk_arena_free(&args->arena);
    tk_map_free(&args->end_keys);
}

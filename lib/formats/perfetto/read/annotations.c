#include "formats/perfetto/read/annotations.h"

#include "formats/perfetto/read/sequences.h"
#include "model/value_text.h"

typedef struct annotation {
    tk_arg arg;
    bool borrows_key; /* from the packet; other strings are the batch's */
    bool borrows_text;
    uint32_t nested; /* the number of the field that holds a value which is not a scalar, or 0 */
} annotation;

static void fail_size(tk_pb_reading *reading)
{
    tk_fail_event_size(reading->error, reading->name, tk_pb_place(reading),
                       reading->options->max_event_size);
}

/* An interned string takes a few bytes however long it is, so a packet's size limits nothing. */
TK_ALWAYS_INLINE void add_arg(tk_pb_reading *reading, const tk_arg *arg)
{
    reading->arg_bytes +=
        (size_t)arg->key.size + (tk_type_has_text(arg->type) ? arg->text.size : 0);
    if (TK_UNLIKELY(reading->arg_bytes > reading->options->max_event_size))
        fail_size(reading);
    else if (tk_pb_check_count(reading, reading->args.count, "arguments") &&
             TK_UNLIKELY(!TK_PUSH(reading->args, *arg)))
        tk_fail_memory(reading->error);
}

void tk_pb_add_arg(tk_pb_reading *reading, tk_arg arg)
{
    add_arg(reading, &arg);
}

void tk_pb_add_nested_arg(tk_pb_reading *reading, tk_str key)
{
    tk_arg arg = {.key = key};
    if (reading->text.failed)
        tk_fail_memory(reading->error);
    if (!reading->error->status) {
        tk_str json = tk_arena_copy(&reading->batch->arena, tk_buffer_str(&reading->text));
        if (json.size && tk_value_of_json(json, &arg, &reading->batch->arena))
            add_arg(reading, &arg);
    }
    reading->text.size = 0;
}

static bool has_room(tk_pb_reading *reading)
{
    if (TK_UNLIKELY(reading->text.size > reading->options->max_event_size))
        fail_size(reading);
    return !reading->error->status;
}

void tk_pb_add_json(tk_pb_reading *reading, const tk_arg *value)
{
    if (has_room(reading))
        tk_add_value(&reading->text, value);
}

void tk_pb_add_key(tk_pb_reading *reading, tk_str key)
{
    tk_buffer *text = &reading->text;
    if (!has_room(reading))
        return;
    if (text->size && text->data[text->size - 1] != '{' && text->data[text->size - 1] != '[')
        tk_buffer_add_byte(text, ',');
    if (key.data) {
        tk_add_json_string(text, key);
        tk_buffer_add_byte(text, ':');
    }
}

bool tk_pb_open_json(tk_pb_reading *reading, char bracket, unsigned depth)
{
    if (TK_UNLIKELY(depth >= TK_JSON_MAX_DEPTH))
        tk_fail_at(reading->error, TRACEKIT_ERROR_LIMIT, reading->name, tk_pb_place(reading),
                   "an argument is nested deeper than %d levels", TK_JSON_MAX_DEPTH);
    tk_buffer_add_byte(&reading->text, bracket);
    return has_room(reading);
}

void tk_pb_read_json(tk_pb_reading *reading, tk_str json, unsigned depth, tk_arg *value)
{
    tk_arena *arena = &reading->batch->arena;
    unsigned deepest = TK_JSON_MAX_DEPTH - depth;
    char *copy = tk_json_is_valid(json, deepest) ? tk_arena_take(arena, json.size) : NULL;
    if (!copy ||
        !tk_value_of_json(tk_str_of(copy, (size_t)(tk_put_json_compact(copy, json) - copy)), value,
                          arena))
        *value = tk_arg_of_string(value->key, tk_pb_copy(reading, json));
}

TK_ALWAYS_INLINE void set_word(annotation *read, tracekit_type type, uint64_t word)
{
    read->arg.type = type;
    read->arg.word = word;
}

TK_ALWAYS_INLINE void set_string(annotation *read, tk_str text, bool is_borrowed)
{
    read->arg.type = text.data ? TRACEKIT_TYPE_STRING : TRACEKIT_TYPE_NULL;
    read->arg.text = text;
    read->borrows_text = is_borrowed;
}

TK_ALWAYS_INLINE void parse_annotation(tk_pb_reading *reading, tk_pb_sequence *sequence,
                                       tk_str bytes, unsigned depth, annotation *read)
{
    *read = (annotation){0};
    tk_pb_cursor fields = tk_pb_open(bytes);
    for (tk_pb_field field; tk_pb_next(&fields, &field);) {
        switch (field.tag) {
        case TK_PB_VARINT(TK_PB_ANNOTATION_NAME_IID):
            read->arg.key = tk_pb_interned_text(reading, sequence, TK_PB_INTERNED_ANNOTATION_NAMES,
                                                field.value);
            read->borrows_key = false;
            break;
        case TK_PB_BYTES(TK_PB_ANNOTATION_NAME):
            read->arg.key = tk_pb_bytes(field);
            read->borrows_key = true;
            break;
        case TK_PB_VARINT(TK_PB_ANNOTATION_BOOL):
            set_word(read, TRACEKIT_TYPE_BOOL, field.value != 0);
            break;
        case TK_PB_VARINT(TK_PB_ANNOTATION_UINT):
            set_word(read, field.value >> 63 ? TRACEKIT_TYPE_UINT : TRACEKIT_TYPE_INT, field.value);
            break;
        case TK_PB_VARINT(TK_PB_ANNOTATION_INT):
            set_word(read, TRACEKIT_TYPE_INT, field.value);
            break;
        case TK_PB_FIXED64(TK_PB_ANNOTATION_DOUBLE):
            set_word(read, TRACEKIT_TYPE_DOUBLE, field.value);
            break;
        case TK_PB_VARINT(TK_PB_ANNOTATION_POINTER):
            set_word(read, TRACEKIT_TYPE_POINTER, field.value);
            break;
        case TK_PB_BYTES(TK_PB_ANNOTATION_STRING):
            set_string(read, tk_pb_bytes(field), true);
            break;
        case TK_PB_VARINT(TK_PB_ANNOTATION_STRING_IID):
            set_string(
                read,
                tk_pb_interned_text(reading, sequence, TK_PB_INTERNED_STRING_VALUES, field.value),
                false);
            break;
        case TK_PB_BYTES(TK_PB_ANNOTATION_JSON):
            tk_pb_read_json(reading, tk_pb_bytes(field), depth, &read->arg);
            read->borrows_text = false;
            break;
        case TK_PB_BYTES(TK_PB_ANNOTATION_NESTED):
        case TK_PB_BYTES(TK_PB_ANNOTATION_DICTIONARY):
        case TK_PB_BYTES(TK_PB_ANNOTATION_ARRAY):
        case TK_PB_BYTES(TK_PB_ANNOTATION_MESSAGE):
            read->nested = tk_pb_number(field);
            break;
        default:
            break;
        }
    }
    tk_pb_close(reading, fields);
    if (TK_UNLIKELY(!read->arg.key.data))
        read->arg.key = TK_STR("");
}

/* The next field with that number, if any. */
static bool next_bytes(tk_pb_cursor *fields, uint32_t number, tk_str *bytes)
{
    for (tk_pb_field field; tk_pb_next(fields, &field);) {
        if (field.tag == TK_PB_BYTES(number)) {
            *bytes = tk_pb_bytes(field);
            return true;
        }
    }
    return false;
}

static tk_arg old_scalar(tk_str value)
{
    tk_arg scalar = {0};
    tk_pb_cursor fields = tk_pb_open(value);
    for (tk_pb_field field; tk_pb_next(&fields, &field);) {
        if (field.tag == TK_PB_VARINT(TK_PB_NESTED_INT))
            scalar = tk_arg_of_word(scalar.key, TRACEKIT_TYPE_INT, field.value);
        else if (field.tag == TK_PB_FIXED64(TK_PB_NESTED_DOUBLE))
            scalar = tk_arg_of_word(scalar.key, TRACEKIT_TYPE_DOUBLE, field.value);
        else if (field.tag == TK_PB_VARINT(TK_PB_NESTED_BOOL))
            scalar = tk_arg_of_word(scalar.key, TRACEKIT_TYPE_BOOL, field.value != 0);
        else if (field.tag == TK_PB_BYTES(TK_PB_NESTED_STRING))
            scalar = tk_arg_of_string(scalar.key, tk_pb_bytes(field));
    }
    return scalar;
}

/* The older form, in which a dictionary has a list of keys and a list of values. */
static void write_old_value(tk_pb_reading *reading, tk_str value, unsigned depth)
{
    uint64_t kind = tk_pb_find_varint(value, TK_PB_NESTED_KIND);
    bool has_keys = kind == TK_PB_NESTED_IS_DICTIONARY;
    reading->is_broken |= !tk_pb_is_message(value);
    if (!has_keys && kind != TK_PB_NESTED_IS_ARRAY) {
        tk_arg scalar = old_scalar(value);
        tk_pb_add_json(reading, &scalar);
        return;
    }
    if (!tk_pb_open_json(reading, has_keys ? '{' : '[', depth))
        return;
    tk_pb_cursor keys = tk_pb_open(value);
    tk_pb_cursor items = keys;
    for (tk_str item, key = {0};
         next_bytes(&items, has_keys ? TK_PB_NESTED_VALUES : TK_PB_NESTED_ITEMS, &item);) {
        if (has_keys && !next_bytes(&keys, TK_PB_NESTED_KEYS, &key))
            key = TK_STR("");
        tk_pb_add_key(reading, key);
        write_old_value(reading, item, depth + 1);
    }
    tk_buffer_add_byte(&reading->text, has_keys ? '}' : ']');
}

static void write_nested(tk_pb_reading *reading, tk_pb_sequence *sequence, tk_str bytes,
                         uint32_t number, unsigned depth)
{
    bool has_keys = number == TK_PB_ANNOTATION_DICTIONARY;
    if (number == TK_PB_ANNOTATION_NESTED) {
        write_old_value(reading, tk_pb_find_bytes(bytes, number), depth);
    } else if (number == TK_PB_ANNOTATION_MESSAGE) {
        tk_pb_field iid;
        tk_str type =
            tk_pb_find(bytes, TK_PB_VARINT(TK_PB_ANNOTATION_TYPE_NAME_IID), &iid)
                ? tk_pb_interned_value(reading, sequence, TK_PB_INTERNED_TYPE_NAMES, iid.value)
                : tk_pb_find_bytes(bytes, TK_PB_ANNOTATION_TYPE_NAME);
        tk_pb_write_message(reading, sequence, tk_pb_find_bytes(bytes, number),
                            tk_pb_type_id(0, type), depth);
    } else if (tk_pb_open_json(reading, has_keys ? '{' : '[', depth)) {
        tk_pb_cursor items = tk_pb_open(bytes);
        for (tk_str item; !reading->error->status && next_bytes(&items, number, &item);)
            tk_pb_write_annotation(reading, sequence, item, has_keys, depth + 1);
        tk_buffer_add_byte(&reading->text, has_keys ? '}' : ']');
    }
}

void tk_pb_write_annotation(tk_pb_reading *reading, tk_pb_sequence *sequence, tk_str bytes,
                            bool is_named, unsigned depth)
{
    annotation read;
    parse_annotation(reading, sequence, bytes, depth, &read);
    tk_pb_add_key(reading, is_named ? read.arg.key : (tk_str){0});
    if (read.nested)
        write_nested(reading, sequence, bytes, read.nested, depth);
    else
        tk_pb_add_json(reading, &read.arg);
}

void tk_pb_read_annotation(tk_pb_reading *reading, tk_pb_sequence *sequence, tk_str bytes)
{
    annotation read;
    parse_annotation(reading, sequence, bytes, TK_PB_ARG_DEPTH, &read);
    if (read.borrows_key)
        read.arg.key = tk_pb_copy(reading, read.arg.key);
    if (TK_UNLIKELY(read.nested)) {
        reading->text.size = 0;
        write_nested(reading, sequence, bytes, read.nested, TK_PB_ARG_DEPTH);
        tk_pb_add_nested_arg(reading, read.arg.key);
        return;
    }
    if (read.borrows_text && read.arg.type == TRACEKIT_TYPE_STRING)
        read.arg.text = tk_pb_copy(reading, read.arg.text);
    add_arg(reading, &read.arg);
}

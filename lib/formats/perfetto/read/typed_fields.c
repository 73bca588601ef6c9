/* Messages as JSON, under the names of their fields or else their numbers. */
#include <stdlib.h>

#include "base/json_text.h"
#include "base/number_format.h"
#include "base/utf8.h"
#include "formats/perfetto/read/annotations.h"
#include "formats/perfetto/read/sequences.h"

/* A message's fields lie on the reading's stack of them, above those of the message around it. */
typedef struct message {
    tk_pb_reading *reading;
    tk_pb_sequence *sequence;
    uint64_t type;
    unsigned depth; /* of its values */
    size_t first;
} message;

enum {
    DEEPEST_GUESS = 64 /* for bytes that may be a message of an unknown type */
};

void tk_pb_push_field(tk_pb_reading *reading, tk_pb_field field)
{
    if (tk_pb_check_count(reading, reading->fields.count, "fields") &&
        !TK_PUSH(reading->fields, field))
        tk_fail_memory(reading->error);
}

static tk_pb_wire_type wire_type_of(tk_pb_value_type type)
{
    switch (type) {
    case TK_PB_OF_DOUBLE:
    case TK_PB_OF_FIXED64:
    case TK_PB_OF_SFIXED64:
        return TK_PB_WIRE_FIXED64;
    case TK_PB_OF_FLOAT:
    case TK_PB_OF_FIXED32:
    case TK_PB_OF_SFIXED32:
        return TK_PB_WIRE_FIXED32;
    case TK_PB_OF_UNKNOWN:
    case TK_PB_OF_STRING:
    case TK_PB_OF_GROUP:
    case TK_PB_OF_MESSAGE:
    case TK_PB_OF_BYTES:
        return TK_PB_WIRE_BYTES;
    default:
        return TK_PB_WIRE_VARINT;
    }
}

static tk_arg number_of(tk_pb_reading *reading, const tk_pb_member *member, uint64_t word)
{
    tk_str key = {0};
    float single;
    switch (member->type) {
    case TK_PB_OF_DOUBLE:
        return tk_arg_of_word(key, TRACEKIT_TYPE_DOUBLE, word);
    case TK_PB_OF_FLOAT:
        memcpy(&single, &(uint32_t){(uint32_t)word}, sizeof single);
        return tk_arg_of_word(key, TRACEKIT_TYPE_DOUBLE, tk_double_bits(single));
    case TK_PB_OF_BOOL:
        return tk_arg_of_word(key, TRACEKIT_TYPE_BOOL, word != 0);
    case TK_PB_OF_UINT64:
    case TK_PB_OF_FIXED64:
        return tk_arg_of_uint(key, word);
    case TK_PB_OF_INT32:
    case TK_PB_OF_SFIXED32:
        return tk_arg_of_int(key, (int32_t)word);
    case TK_PB_OF_SINT32:
    case TK_PB_OF_SINT64:
        return tk_arg_of_int(key, tk_unzigzag(word));
    case TK_PB_OF_ENUM: {
        tk_str name = tk_pb_find_member(reading, member->type_id, (int32_t)word).name;
        return name.size ? tk_arg_of_string(key, name) : tk_arg_of_int(key, (int32_t)word);
    }
    default:
        return tk_arg_of_int(key, (int64_t)word);
    }
}

static bool is_text(tk_str bytes)
{
    for (size_t at = 0; at < bytes.size; at++) {
        if ((unsigned char)bytes.data[at] < ' ' && (at == 0 || !tk_json_is_space(bytes.data[at])))
            return false;
    }
    return tk_utf8_is_valid(bytes);
}

static void write_bytes(const message *in, const tk_pb_member *member, tk_str bytes, unsigned depth)
{
    tk_pb_reading *reading = in->reading;
    bool is_known = member->type == TK_PB_OF_STRING || member->type == TK_PB_OF_BYTES;
    bool is_string = is_known ? member->type == TK_PB_OF_STRING : is_text(bytes);
    if (member->type == TK_PB_OF_MESSAGE && member->type_id == reading->schema.annotation) {
        if (tk_pb_open_json(reading, '{', depth))
            tk_pb_write_annotation(reading, in->sequence, bytes, true, depth + 1);
        tk_buffer_add_byte(&reading->text, '}');
    } else if (member->type == TK_PB_OF_MESSAGE) {
        tk_pb_write_message(reading, in->sequence, bytes, member->type_id, depth);
    } else if (!is_known && !is_string && depth < DEEPEST_GUESS && tk_pb_is_message(bytes)) {
        tk_pb_write_message(reading, in->sequence, bytes, 0, depth);
    } else {
        tk_arg value = {.text = bytes,
                        .type = is_string ? TRACEKIT_TYPE_STRING : TRACEKIT_TYPE_BLOB};
        tk_pb_add_json(reading, &value);
    }
}

static void write_value(const message *in, const tk_pb_member *member, tk_pb_field field,
                        unsigned depth)
{
    if (tk_pb_wire_type_of(field) == TK_PB_WIRE_BYTES) {
        write_bytes(in, member, tk_pb_bytes(field), depth);
        return;
    }
    bool fits = tk_pb_wire_type_of(field) == wire_type_of(member->type);
    tk_arg value = number_of(in->reading, fits ? member : &(tk_pb_member){0}, field.value);
    tk_pb_add_json(in->reading, &value);
}

static void write_list(const message *in, const tk_pb_member *member, size_t first, size_t end)
{
    tk_pb_reading *reading = in->reading;
    tk_pb_wire_type type = wire_type_of(member->type);
    if (!tk_pb_open_json(reading, '[', in->depth))
        return;
    for (size_t at = first; at < end && !reading->error->status; at++) {
        tk_pb_field field = reading->fields.items[at];
        if (type == TK_PB_WIRE_BYTES || tk_pb_wire_type_of(field) != TK_PB_WIRE_BYTES) {
            tk_pb_add_key(reading, (tk_str){0});
            write_value(in, member, field, in->depth + 1);
            continue;
        }
        tk_pb_cursor items = tk_pb_open(tk_pb_bytes(field));
        for (uint64_t word; tk_pb_next_item(&items, type, &word);) {
            tk_arg item = number_of(reading, member, word);
            tk_pb_add_key(reading, (tk_str){0});
            tk_pb_add_json(reading, &item);
        }
        tk_pb_close(reading, items);
    }
    tk_buffer_add_byte(&reading->text, ']');
}

/* What a field of the name X_iid stands for, unless the message has an X too. Else NULL. */
static const tk_pb_interned *find_interned(const message *in, const tk_pb_member *member, size_t at)
{
    tk_pb_reading *reading = in->reading;
    tk_pb_field field = reading->fields.items[at];
    if (!member->table || member->is_repeated || tk_pb_wire_type_of(field) != TK_PB_WIRE_VARINT)
        return NULL;
    for (size_t other = in->first; member->table == TK_PB_INTERNED_HISTOGRAM_NAMES && other < at;
         other++) {
        if (reading->fields.items[other].tag == TK_PB_BYTES(TK_PB_HISTOGRAM_NAME))
            return NULL;
    }
    return tk_pb_find_interned(in->sequence, member->table, field.value);
}

/* Perfetto knows the extensions of Chrome, Android and its GPU events without a descriptor. */
static bool is_perfettos_own(uint32_t number)
{
    return (number >= 1000 && number < 3100) || (number >= 5000 && number < 9000);
}

/* Of the fields from `first` to `end`, which have one number. */
static void write_member(const message *in, size_t first, size_t end, bool is_arg)
{
    tk_pb_reading *reading = in->reading;
    tk_pb_field last = reading->fields.items[end - 1];
    tk_pb_member member = tk_pb_find_member(reading, in->type, tk_pb_number(last));
    const tk_pb_interned *interned = find_interned(in, &member, end - 1);
    char digits[TK_NUMBER_MAX];
    tk_str key = interned ? tk_str_of(member.name.data, member.name.size - (sizeof "_iid" - 1))
                          : member.name;
    if (!key.data)
        key = tk_str_of(digits, (size_t)(tk_put_uint(digits, tk_pb_number(last)) - digits));
    if (!is_arg)
        tk_pb_add_key(reading, key);
    if (interned && member.table == TK_PB_INTERNED_SOURCE_LOCATIONS)
        tk_pb_write_message(reading, in->sequence, interned->value, reading->schema.location,
                            in->depth);
    else if (interned)
        write_bytes(in, &(tk_pb_member){.type = TK_PB_OF_STRING}, interned->value, in->depth);
    else if (member.is_repeated || (!member.name.data && end - first > 1))
        write_list(in, &member, first, end);
    else
        write_value(in, &member, last, in->depth);
    if (!is_arg)
        return;
    tk_pb_add_nested_arg(reading, tk_pb_copy(reading, key));
    if (!member.name.data && !is_perfettos_own(tk_pb_number(last)))
        tk_pb_diagnose(reading, TK_PB_FAULT(UNKNOWN_FIELD));
}

static int compare_fields(const void *a, const void *b)
{
    const tk_pb_field *first = a;
    const tk_pb_field *second = b;
    if (tk_pb_number(*first) != tk_pb_number(*second))
        return tk_pb_number(*first) < tk_pb_number(*second) ? -1 : 1;
    return (first->data > second->data) - (first->data < second->data);
}

/* The items of a list may lie apart, so fields are taken in the order of their numbers. */
static void write_members(const message *in, bool are_args)
{
    tk_pb_reading *reading = in->reading;
    size_t count = reading->fields.count;
    for (size_t at = in->first + 1; at < count; at++) {
        if (compare_fields(&reading->fields.items[at - 1], &reading->fields.items[at]) > 0) {
            qsort(reading->fields.items + in->first, count - in->first, sizeof(tk_pb_field),
                  compare_fields);
            break;
        }
    }
    for (size_t first = in->first, end; first < count && !reading->error->status; first = end) {
        const tk_pb_field *fields = reading->fields.items;
        for (end = first + 1;
             end < count && tk_pb_number(fields[end]) == tk_pb_number(fields[first]);)
            end++;
        write_member(in, first, end, are_args);
    }
    reading->fields.count = in->first;
}

void tk_pb_write_message(tk_pb_reading *reading, tk_pb_sequence *sequence, tk_str bytes,
                         uint64_t type, unsigned depth)
{
    if (!tk_pb_open_json(reading, '{', depth))
        return;
    message in = {reading, sequence, type, depth + 1, reading->fields.count};
    tk_pb_cursor fields = tk_pb_open(bytes);
    for (tk_pb_field field; tk_pb_next(&fields, &field);) {
        if (type != reading->schema.location || tk_pb_number(field) != TK_PB_ENTRY_IID)
            tk_pb_push_field(reading, field);
    }
    tk_pb_close(reading, fields);
    write_members(&in, false);
    tk_buffer_add_byte(&reading->text, '}');
}

void tk_pb_read_typed_fields(tk_pb_reading *reading, tk_pb_sequence *sequence)
{
    reading->text.size = 0;
    write_members(&(message){reading, sequence, reading->schema.track_event, TK_PB_ARG_DEPTH, 0},
                  true);
}

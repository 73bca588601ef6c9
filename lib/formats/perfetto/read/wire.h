/*
 * Reading protobuf's wire format in place, without reading past a message's end:
 *
 *     tk_pb_cursor fields = tk_pb_open(message);
 *     for (tk_pb_field field; tk_pb_next(&fields, &field);)
 *         switch (field.tag) { case TK_PB_VARINT(TK_PB_TRACK_UUID): ... }
 *     if (!tk_pb_at_end(fields)) the message is broken
 *
 * A switch on tags passes over a field of the wrong wire type as it does an unknown one.
 */
#ifndef TK_FORMATS_PERFETTO_READ_WIRE_H
#define TK_FORMATS_PERFETTO_READ_WIRE_H

#include "base/str.h"
#include "formats/perfetto/fields.h"

typedef struct tk_pb_cursor {
    const char *at;
    const char *end;
} tk_pb_cursor;

typedef struct tk_pb_field {
    uint32_t tag;
    uint64_t value;   /* a varint, the bits of a fixed value, or the size of the bytes */
    const char *data; /* where the value or the bytes start */
} tk_pb_field;

static inline tk_pb_cursor tk_pb_open(tk_str message)
{
    return (tk_pb_cursor){message.data, message.size ? message.data + message.size : message.data};
}

static inline bool tk_pb_at_end(tk_pb_cursor cursor)
{
    return cursor.at == cursor.end;
}

/* Returns the end of the varint, or NULL if it is too long or runs past `end`. */
TK_ALWAYS_INLINE const char *tk_pb_take_varint(const char *at, const char *end, uint64_t *value)
{
    if (TK_UNLIKELY(at == end))
        return NULL;
    uint64_t sum = (unsigned char)*at++;
    *value = sum;
    if (TK_LIKELY(sum < 0x80))
        return at;
        /* Each byte takes away the top bit of the one before. */
#pragma GCC unroll 9
    for (unsigned shift = 7; shift < 64; shift += 7) {
        if (TK_UNLIKELY(at == end))
            return NULL;
        uint64_t byte = (unsigned char)*at++;
        sum += (byte - 1) << shift;
        if (byte < 0x80) {
            *value = sum;
            return at;
        }
    }
    return NULL;
}

/*
 * The hottest loops switch on the first byte, where their tags fit in one. These then take the
 * field, or return false if it is broken.
 */
TK_ALWAYS_INLINE bool tk_pb_take_number(tk_pb_cursor *cursor, uint64_t *value)
{
    const char *at = tk_pb_take_varint(cursor->at + 1, cursor->end, value);
    if (TK_UNLIKELY(!at))
        return false;
    cursor->at = at;
    return true;
}

TK_ALWAYS_INLINE bool tk_pb_take_bytes(tk_pb_cursor *cursor, tk_str *bytes)
{
    uint64_t size;
    const char *at = tk_pb_take_varint(cursor->at + 1, cursor->end, &size);
    if (TK_UNLIKELY(!at || size > (uint64_t)(cursor->end - at)))
        return false;
    *bytes = tk_str_of(at, (size_t)size);
    cursor->at = at + size;
    return true;
}

/* False at the end, and at a broken field, where the cursor then stays. */
TK_ALWAYS_INLINE bool tk_pb_next(tk_pb_cursor *cursor, tk_pb_field *field)
{
    const char *end = cursor->end;
    uint64_t tag;
    const char *at = cursor->at == end ? NULL : tk_pb_take_varint(cursor->at, end, &tag);
    if (!at || TK_UNLIKELY(tag - 8 >= ((uint64_t)TK_PB_NUMBER_LIMIT << 3) - 8))
        return false;
    field->tag = (uint32_t)tag;
    field->data = at;
    if (TK_LIKELY(!(tag & 5))) {
        if (TK_UNLIKELY(!(at = tk_pb_take_varint(at, end, &field->value))))
            return false;
        if (tag & TK_PB_WIRE_BYTES) {
            if (TK_UNLIKELY(field->value > (uint64_t)(end - at)))
                return false;
            field->data = at;
            at += field->value;
        }
    } else if ((tag & 7) == TK_PB_WIRE_FIXED64 && end - at >= 8) {
        field->value = tk_load64(at);
        at += 8;
    } else if ((tag & 7) == TK_PB_WIRE_FIXED32 && end - at >= 4) {
        field->value = tk_load32(at);
        at += 4;
    } else {
        return false;
    }
    cursor->at = at;
    return true;
}

static inline uint32_t tk_pb_number(tk_pb_field field)
{
    return field.tag >> 3;
}

static inline tk_pb_wire_type tk_pb_wire_type_of(tk_pb_field field)
{
    return (tk_pb_wire_type)(field.tag & 7);
}

/* Of a TK_PB_BYTES field. `data` is never NULL, which tells an empty field from an absent one. */
static inline tk_str tk_pb_bytes(tk_pb_field field)
{
    return tk_str_of(field.data, (size_t)field.value);
}

/* The last field with that tag, which is the one that counts. */
static inline bool tk_pb_find(tk_str message, uint32_t tag, tk_pb_field *found)
{
    bool is_found = false;
    tk_pb_cursor fields = tk_pb_open(message);
    for (tk_pb_field field; tk_pb_next(&fields, &field);) {
        if (field.tag == tag) {
            *found = field;
            is_found = true;
        }
    }
    return is_found;
}

/* 0 if it is absent. */
static inline uint64_t tk_pb_find_varint(tk_str message, uint32_t number)
{
    tk_pb_field field;
    return tk_pb_find(message, TK_PB_VARINT(number), &field) ? field.value : 0;
}

/* All zeros if it is absent. */
static inline tk_str tk_pb_find_bytes(tk_str message, uint32_t number)
{
    tk_pb_field field;
    return tk_pb_find(message, TK_PB_BYTES(number), &field) ? tk_pb_bytes(field) : (tk_str){0};
}

/* Whether the bytes are fields that end exactly where they do. It does not look inside those. */
static inline bool tk_pb_is_message(tk_str bytes)
{
    tk_pb_cursor fields = tk_pb_open(bytes);
    for (tk_pb_field field; tk_pb_next(&fields, &field);)
        continue;
    return tk_pb_at_end(fields);
}

/* The numbers in one field of a list: one, or any number of them if the field is packed. */
static inline tk_pb_cursor tk_pb_open_items(tk_pb_field field, tk_pb_cursor after_field)
{
    return (tk_pb_cursor){field.data, after_field.at};
}

TK_ALWAYS_INLINE bool tk_pb_next_item(tk_pb_cursor *items, tk_pb_wire_type type, uint64_t *value)
{
    const char *at = items->at;
    if (type == TK_PB_WIRE_VARINT) {
        at = tk_pb_take_varint(at, items->end, value);
    } else {
        int size = type == TK_PB_WIRE_FIXED64 ? 8 : 4;
        if (items->end - at < size)
            return false;
        *value = size == 8 ? tk_load64(at) : tk_load32(at);
        at += size;
    }
    if (at)
        items->at = at;
    return at != NULL;
}

/* All the numbers of a repeated field in a message, packed or not. */
typedef struct tk_pb_list {
    tk_pb_cursor fields;
    tk_pb_cursor items;
    uint32_t tag; /* of an item that is not packed */
} tk_pb_list;

static inline tk_pb_list tk_pb_open_list(tk_str message, uint32_t tag)
{
    return (tk_pb_list){.fields = tk_pb_open(message), .tag = tag};
}

static inline bool tk_pb_next_in_list(tk_pb_list *list, uint64_t *value)
{
    while (!tk_pb_next_item(&list->items, (tk_pb_wire_type)(list->tag & 7), value)) {
        tk_pb_field field;
        do {
            if (!tk_pb_next(&list->fields, &field))
                return false;
        } while (field.tag != list->tag && field.tag != TK_PB_BYTES(list->tag >> 3));
        list->items = tk_pb_open_items(field, list->fields);
    }
    return true;
}

#endif

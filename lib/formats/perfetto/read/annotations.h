/* An event's arguments: debug annotations, and typed fields by the names that descriptors give. */
#ifndef TK_FORMATS_PERFETTO_READ_ANNOTATIONS_H
#define TK_FORMATS_PERFETTO_READ_ANNOTATIONS_H

#include "formats/perfetto/read/reading.h"

/*
 * A nested value is written as JSON at the end of the reading's `text`. `depth` counts the arrays
 * and objects around it, of which an event and its "args" are two.
 */
enum {
    TK_PB_ARG_DEPTH = 2
};

/* Adds to the reading's `args`. The strings must be the batch's already. */
void tk_pb_add_arg(tk_pb_reading *reading, tk_arg arg);

/* Likewise with the reading's `text` as the value, which it then clears. */
void tk_pb_add_nested_arg(tk_pb_reading *reading, tk_str key);

void tk_pb_add_json(tk_pb_reading *reading, const tk_arg *value);

/* Starts a member of an object, or with a key without `data` an item of an array. */
void tk_pb_add_key(tk_pb_reading *reading, tk_str key);

/* Opens an array or an object. False, with an error, if that would be too deep or too long. */
bool tk_pb_open_json(tk_pb_reading *reading, char bracket, unsigned depth);

/* The typed value, in the batch, that JSON text stands for. Other text stays a string. */
void tk_pb_read_json(tk_pb_reading *reading, tk_str json, unsigned depth, tk_arg *value);

void tk_pb_read_annotation(tk_pb_reading *reading, tk_pb_sequence *sequence, tk_str bytes);

/* As a member of an object if `is_named`, else as an item. */
void tk_pb_write_annotation(tk_pb_reading *reading, tk_pb_sequence *sequence, tk_str bytes,
                            bool is_named, unsigned depth);

/* typed_fields.c */

/* Notes a field of a track event. */
void tk_pb_push_field(tk_pb_reading *reading, tk_pb_field field);

/* Makes an argument of each field that has been noted. */
void tk_pb_read_typed_fields(tk_pb_reading *reading, tk_pb_sequence *sequence);

/* `type` is from tk_pb_type_id, or 0 if it is unknown. */
void tk_pb_write_message(tk_pb_reading *reading, tk_pb_sequence *sequence, tk_str bytes,
                         uint64_t type, unsigned depth);

#endif

/* A shape, parsed: how to turn the event that a record gives into the one that was written. */
#ifndef TK_FORMATS_FXT_SHAPE_H
#define TK_FORMATS_FXT_SHAPE_H

#include "formats/fxt/note.h"

typedef struct tk_shape_item {
    tk_shape_item_kind kind;
    unsigned detail; /* a type, a spelling, or the kind of an id */
    union {
        tk_arg arg; /* its key; and a fixed value, or the scope of an id field */
        tk_id id;
    };
} tk_shape_item;

/*
 * Nearly every shape leaves the record's time, name, category and arguments where they are. Reading
 * and writing both have a fast path for such a simple shape, which this describes.
 */
typedef struct tk_simple_shape {
    const tk_shape_item *pid; /* these two may be NULL */
    const tk_shape_item *tid;
    const tk_shape_item *fields;
    uint16_t nested_args; /* a bit for each argument of the record that is JSON */
} tk_simple_shape;

typedef struct tk_shape {
    char phase;
    uint16_t flags;
    bool takes_values;
    bool gives_length; /* of a begin's span */
    bool is_simple;
    tk_simple_shape simple;
    uint32_t field_count;
    uint32_t arg_items; /* items that give or skip an argument */
    size_t item_count;
    tk_shape_item items[];
} tk_shape;

/* The shape, with all that it points to, in the arena; or NULL. The bytes may be damaged. */
const tk_shape *tk_shape_read(tk_str bytes, tk_arena *arena);

#endif

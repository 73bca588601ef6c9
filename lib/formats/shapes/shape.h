/*
 * A shape: how to turn the event that a binary format's record gives into the one that was written.
 * FXT and Perfetto's protobuf share its encoding, which tracekit-fxt(5) specifies.
 */
#ifndef TK_FORMATS_SHAPES_SHAPE_H
#define TK_FORMATS_SHAPES_SHAPE_H

#include "model/event.h"

/* A shape is a phase, these of the event's flags, and then items. */
enum {
    TK_SHAPE_FLAGS = 0x7f
};

_Static_assert(TK_HAS_TIME == 1 && TK_HAS_DURATION == 2 && TK_HAS_NAME == 4 &&
                   TK_HAS_CATEGORY == 8 && TK_HAS_ARGS == 16 && TK_QUOTED_TIME == 32 &&
                   TK_QUOTED_DURATION == 64,
               "files hold these values");
_Static_assert(TK_ID_NUMBER == 1 && TK_ID_QUOTED == 2 && TK_ID_TEXT == 3 && TK_ID_UNQUOTED == 4,
               "files hold these values");

typedef enum tk_shape_item_kind {
    TK_ITEM_TIME = 1,
    TK_ITEM_DURATION = 2,
    TK_ITEM_NAME = 3,
    TK_ITEM_CATEGORY = 4,
    TK_ITEM_PID = 5,
    TK_ITEM_TID = 6,
    TK_ITEM_FIXED_FIELD = 7,
    TK_ITEM_FIELD = 8,
    TK_ITEM_ID_FIELD = 9,
    TK_ITEM_RECORD_ARG = 10,
    TK_ITEM_JSON_ARG = 11,
    TK_ITEM_ARG = 12,
    TK_ITEM_SKIP_ARG = 13,
} tk_shape_item_kind;

/* Beside the values of tk_id_kind: the record's own id, in quotes. */
enum {
    TK_SHAPE_ID_QUOTED_AS_SHOWN = 5
};

/* Beside the values of tracekit_type: a time in whole microseconds, which is shorter. */
enum {
    TK_SHAPE_TYPE_MICROSECONDS = 11
};

/* How an id field spells its number. */
typedef enum tk_id_spelling {
    TK_SPELLED_AS_NUMBER = 0,
    TK_SPELLED_WITH_0X = 1,
    TK_SPELLED_IN_DECIMAL = 2,
    TK_SPELLED_IN_HEX = 3,
    TK_SPELLINGS
} tk_id_spelling;

/* Writes the text of a spelling other than the first; it needs TK_NUMBER_MAX bytes. */
char *tk_put_spelled_id(char *at, uint64_t number, tk_id_spelling spelling);

/* Whether the field's value is the number in that spelling. */
bool tk_spells_id(const tk_arg *field, uint64_t number, tk_id_spelling spelling);

typedef struct tk_shape_item {
    tk_shape_item_kind kind;
    unsigned detail; /* a type, a spelling, or the kind of an id */
    union {
        tk_arg arg; /* its key; and a fixed value, or the scope of an id field */
        tk_id id;
    };
} tk_shape_item;

enum {
    TK_MOST_SIMPLE_ARGS = 15 /* that have an item */
};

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

/* The encoding of notes, the blobs that make FXT lossless. tracekit-fxt(5) specifies it. */
#ifndef TK_FORMATS_FXT_NOTE_H
#define TK_FORMATS_FXT_NOTE_H

#include "formats/fxt/format.h"
#include "model/event.h"

#define TK_NOTE_PREFIX "tracekit.v"
#define TK_NOTE_NAME TK_NOTE_PREFIX "1"

/* Providers of this name, and the recorder's "tracekit-record", give no event. */
#define TK_OWN_PROVIDER "tracekit"

/* The empty string record that the encoder puts before each definition of a string. */
#define TK_ENCODER_MARK tk_fxt_string_header(1, TK_FXT_MAX_STRING_INDEX, 0)

/* A note starts with a varint: its operation, a flag, and the index of a shape. */
typedef enum tk_note_operation {
    TK_NOTE_PART = 0, /* of a note that one blob cannot hold */
    TK_NOTE_DESCRIBE = 1,
    TK_NOTE_ALONE = 2,
    TK_NOTE_HIDE = 3,
    TK_NOTE_MEMBER = 4,
    TK_NOTE_MEMBER_REST = 5,
    TK_NOTE_SEAL = 6,
    TK_NOTE_EXTENSION = 7, /* for later versions to add what earlier ones may skip */
} tk_note_operation;

/* What an extension is, by its first byte. */
enum {
    TK_EXTENSION_PAIRED_BY_NAME = 1
};

enum {
    TK_NOTE_OPERATION_MASK = 7,
    TK_NOTE_DEFINES = 8,   /* the flag: the shape's bytes follow */
    TK_NOTE_CONTINUES = 8, /* the flag, for a member: this is not its last piece */
    TK_NOTE_INDEX_SHIFT = 4,
    TK_MAX_SHAPE_INDEX = 4095,
};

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

/* The flags of the event that a record gives by itself. */
static inline uint16_t tk_fxt_plain_flags(uint64_t type, tk_str name, tk_str category,
                                          uint32_t arg_count)
{
    return TK_HAS_TIME | (type == TK_FXT_COMPLETE ? TK_HAS_DURATION : 0) |
           (name.size ? TK_HAS_NAME : 0) | (category.size ? TK_HAS_CATEGORY : 0) |
           (arg_count ? TK_HAS_ARGS : 0);
}

/* Writes the text of a spelling other than the first; it needs TK_NUMBER_MAX bytes. */
char *tk_put_spelled_id(char *at, uint64_t number, tk_id_spelling spelling);

/* Whether the field's value is the number in that spelling. */
bool tk_spells_id(const tk_arg *field, uint64_t number, tk_id_spelling spelling);

#endif

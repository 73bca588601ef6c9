/* The encoding of notes, the blobs that make FXT lossless. tracekit-fxt(5) specifies it. */
#ifndef TK_FORMATS_FXT_NOTE_H
#define TK_FORMATS_FXT_NOTE_H

#include "formats/fxt/format.h"
#include "formats/shapes/shape.h"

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
    TK_NOTE_EXTENSION = 7, /* what earlier versions may skip: see index.h */
} tk_note_operation;

enum {
    TK_NOTE_OPERATION_MASK = 7,
    TK_NOTE_DEFINES = 8,   /* the flag: the shape's bytes follow */
    TK_NOTE_CONTINUES = 8, /* the flag, for a member: this is not its last piece */
    TK_NOTE_INDEX_SHIFT = 4,
    TK_MAX_SHAPE_INDEX = 4095,
};

/* The first word of each section but the first, and of each new set of tables. */
static inline uint64_t tk_own_provider_header(void)
{
    size_t size = sizeof TK_OWN_PROVIDER - 1;
    return tk_fxt_provider_header(1 + tk_fxt_words(size), 0, size);
}

/* The flags of the event that a record gives by itself. */
static inline uint16_t tk_fxt_plain_flags(uint64_t type, tk_str name, tk_str category,
                                          uint32_t arg_count)
{
    return TK_HAS_TIME | (type == TK_FXT_COMPLETE ? TK_HAS_DURATION : 0) |
           (name.size ? TK_HAS_NAME : 0) | (category.size ? TK_HAS_CATEGORY : 0) |
           (arg_count ? TK_HAS_ARGS : 0);
}

#endif

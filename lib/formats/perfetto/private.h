/* The notes in the private field that make protobuf lossless: see tracekit-perfetto(5). */
#ifndef TK_FORMATS_PERFETTO_PRIVATE_H
#define TK_FORMATS_PERFETTO_PRIVATE_H

#include "formats/perfetto/fields.h"
#include "formats/shapes/shape.h"

/* The private field of a packet that clears the state, and so starts a section. */
#define TK_PB_PRIVATE_PREFIX "tracekit.v"
#define TK_PB_PRIVATE_NAME TK_PB_PRIVATE_PREFIX "1"

/* Two bytes, and far from the small ids of other programs, whose files may be joined to ours. */
enum {
    TK_PB_OWN_SEQUENCE = 14955,
    TK_PB_NATIVE_SEQUENCE = 14956, /* of ftrace bundles and other packets: see system.h */
    TK_PB_SAMPLE_SEQUENCE = 14957
};

/* Any other private field starts with a varint: its operation, a flag, and the index of a shape. */
typedef enum tk_pb_operation {
    TK_PB_NOTE_PART = 0, /* of a note that is too long for one packet */
    TK_PB_NOTE_DESCRIBE = 1,
    TK_PB_NOTE_ALONE = 2,
    TK_PB_NOTE_TRACK = 3,
    TK_PB_NOTE_MEMBER = 4,
    TK_PB_NOTE_MEMBER_REST = 5,
    TK_PB_NOTE_SKIP = 7 /* what a reader may skip, of a kind that its first byte tells */
} tk_pb_operation;

enum {
    TK_PB_SKIP_SEAL = 1, /* the last packet of a section, with the CRC-32 of all before it */
    TK_PB_SEAL_SIZE = 5
};

enum {
    TK_PB_NOTE_OPERATION_MASK = 7,
    TK_PB_NOTE_DEFINES = 8,   /* the flag: the shape's bytes follow */
    TK_PB_NOTE_CONTINUES = 8, /* the flag, for a member: this is not its last piece */
    TK_PB_NOTE_INDEX_SHIFT = 4,
    TK_PB_LONGEST_NOTE = 512 * 1024, /* in one packet */
    TK_PB_MAX_SHAPE_INDEX = 4095,
    TK_PB_MAX_NAME_IID = 131071,
    TK_PB_LONGEST_LISTED_SHAPE = 32000
};

/* What a track event is: the value of its type, or else its place in TK_PB_LEGACY_PHASES. */
typedef enum tk_pb_record_kind {
    TK_PB_RECORD_BEGIN = TK_PB_TYPE_BEGIN,
    TK_PB_RECORD_END = TK_PB_TYPE_END,
    TK_PB_RECORD_INSTANT = TK_PB_TYPE_INSTANT,
    TK_PB_RECORD_COUNTER = TK_PB_TYPE_COUNTER,
    TK_PB_RECORD_COMPLETE,
    TK_PB_RECORD_ASYNC_BEGIN,
    TK_PB_RECORD_ASYNC_STEP,
    TK_PB_RECORD_ASYNC_END,
    TK_PB_RECORD_FLOW_START,
    TK_PB_RECORD_FLOW_STEP,
    TK_PB_RECORD_FLOW_END,
    TK_PB_RECORD_KINDS
} tk_pb_record_kind;

#define TK_PB_LEGACY_PHASES "Xbnestf" /* from TK_PB_RECORD_COMPLETE on */

/* For each event name: the index of the shape that a record without a note has, or 0. */
typedef struct tk_pb_current_shapes {
    uint16_t of_kind[TK_PB_RECORD_KINDS];
} tk_pb_current_shapes;

/* The tables of interned text. The ids of each count from 1. */
typedef enum tk_pb_text_table {
    TK_PB_TEXT_CATEGORIES,
    TK_PB_TEXT_NAMES,
    TK_PB_TEXT_KEYS,
    TK_PB_TEXT_VALUES,
    TK_PB_TEXT_TABLES
} tk_pb_text_table;

/* Its field in InternedData. */
static inline unsigned tk_pb_text_table_field(tk_pb_text_table table)
{
    static const unsigned char fields[] = {TK_PB_INTERNED_CATEGORIES, TK_PB_INTERNED_EVENT_NAMES,
                                           TK_PB_INTERNED_ANNOTATION_NAMES,
                                           TK_PB_INTERNED_STRING_VALUES};
    return fields[table];
}

#endif

/*
 * The records that Chrome's model has no event for, described once for reading and for writing.
 *
 * Each becomes an instant or a metadata event whose field "fxt" names the kind. Its arguments are
 * the parts that have a key, in order, and then the record's own.
 */
#ifndef TK_FORMATS_FXT_KINDS_H
#define TK_FORMATS_FXT_KINDS_H

#include <stdbool.h>
#include <stdint.h>

#include "model/event.h"

#define TK_KIND_CATEGORY "fxt"

typedef enum tk_part_form {
    TK_PART_END,
    TK_PART_BITS, /* a number in the header */
    TK_PART_WORD, /* a word of the body */
    TK_PART_TIME, /* the event's */
    TK_PART_PID,  /* by the header's thread ref; the event's own if it has no key */
    TK_PART_TID,
    TK_PART_STRING_REF,
    TK_PART_STREAM,      /* whose size is in the header */
    TK_PART_LONG_STREAM, /* whose size is in the word before it */
    TK_PART_FRAMES,      /* words, whose count is in the header: a JSON array of "0x..." */
    TK_PART_ARGS,        /* whose count is in the header */
} tk_part_form;

/* The parts stand in the order of the body. Bits from 64 on are in a large record's second word. */
typedef struct tk_part {
    tk_part_form form;
    const char *key;
    tracekit_type type;
    uint8_t first_bit;
    uint8_t bit_count;
} tk_part;

enum {
    TK_MOST_PARTS = 10
};

typedef struct tk_record_kind {
    const char *event_name; /* "fxt_KIND" for metadata, else "KIND" */
    uint64_t mask;          /* the header bits that tell the kind, and their value */
    uint64_t value;
    tk_part parts[TK_MOST_PARTS];
} tk_record_kind;

/* NULL for a header or a name of no kind. */
const tk_record_kind *tk_kind_of_header(uint64_t header);
const tk_record_kind *tk_kind_of_name(tk_str name);

/* Whether a part of this form belongs to the event itself, and not to an argument. */
bool tk_kind_has_own(const tk_record_kind *kind, tk_part_form form);

/* Sets the phase, flags, name, category and fields; `fields` has room for two. */
void tk_kind_start_event(const tk_record_kind *kind, tk_event *event, tk_arg *fields);

#endif

/*
 * Telling records from other bytes. FXT has no sync marks, so the evidence is that a header's type
 * is assigned, its reserved bits are clear, and its fields add up to exactly its size.
 */
#ifndef TK_FORMATS_FXT_READ_FRAMING_H
#define TK_FORMATS_FXT_READ_FRAMING_H

#include "formats/fxt/read/record.h"

enum {
    TK_FXT_RUN_RECORDS = 4, /* so many valid records in a row are not chance */
    TK_FXT_RUN_BYTES = TK_FXT_RUN_RECORDS * TK_FXT_MAX_WORDS * 8
};

typedef struct tk_fxt_bytes {
    const char *data;
    size_t size;
    bool is_swapped;
} tk_fxt_bytes;

static inline uint64_t tk_fxt_record_size(uint64_t header)
{
    return UINT64_C(8) *
           tk_fxt_bits(header, 4, tk_fxt_bits(header, 0, 4) == TK_FXT_LARGE ? 32 : 12);
}

/* Free space in a recorder's file: a string record of index 0, whose body may hold anything. */
static inline bool tk_fxt_is_padding(uint64_t header)
{
    return header == tk_fxt_string_header(tk_fxt_bits(header, 4, 12), 0, 0) && header >> 4;
}

/* The size of the valid record at `at`, or 0. The payload at its end need not be within `bytes`. */
uint64_t tk_fxt_valid_size(tk_fxt_bytes bytes, size_t at);

/* Counts the valid, whole records from `*at` on, up to `most`, and moves past them. */
unsigned tk_fxt_count_records(tk_fxt_bytes bytes, size_t *at, unsigned most);

/*
 * The first offset below `limit`, at any alignment, where a run of valid records starts; else
 * `limit`. A shorter run counts if it ends exactly with the bytes.
 */
size_t tk_fxt_find_run(tk_fxt_bytes bytes, size_t from, size_t limit);

#endif

/*
 * The layer that gives a range of a plain input, or of one in zstd's seekable format. It decodes
 * each frame that it touches to the end, for the checksum. A frame that fails, or is not as the
 * table says, ends the layer: with TK_ENDED_AT_GAP, until it is resumed, if another follows.
 */
#ifndef TK_IO_RANGE_H
#define TK_IO_RANGE_H

#include "io/seek_table.h"

typedef struct tk_range {
    tk_layer layer;
    const tk_raw_input *raw; /* NULL while it is closed */
    const tk_seek_table *table;
    tk_ending ending;

    /* Decoded offsets. */
    uint64_t start;
    uint64_t end;
    uint64_t at;

    size_t frame;
    void *state;
    uint64_t stored_at;
    char *buffer;
    tk_str unread; /* of the buffer */
} tk_range;

/* The offsets must lie within the input. `raw` and `table` are borrowed, and only read. */
void tk_range_open(tk_range *range, const tk_raw_input *raw, const tk_seek_table *table,
                   uint64_t start, uint64_t end);

void tk_range_rewind(tk_range *range);

/* Goes on after TK_ENDED_AT_GAP, or returns false. */
bool tk_range_resume(tk_range *range);

/* Accepts all zeros. */
void tk_range_close(tk_range *range);

#endif

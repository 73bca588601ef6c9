/* The table of frames that ends a file in zstd's seekable format, as a skippable frame. */
#ifndef TK_IO_SEEK_TABLE_H
#define TK_IO_SEEK_TABLE_H

#include "io/raw_input.h"

/* Where a frame starts, in the file and in the decoded bytes. */
typedef struct tk_frame_start {
    uint64_t stored;
    uint64_t plain;
} tk_frame_start;

typedef struct tk_seek_table {
    tk_frame_start *starts; /* with one more for the end; NULL if the file has no table */
    size_t count;
} tk_seek_table;

/* Adds a frame to a table as it is stored. The buffer is empty at first, and then always whole. */
void tk_seek_table_add(tk_buffer *table, uint32_t stored_size, uint32_t plain_size);

/* Leaves it all zeros unless a valid table covers the whole input. The caller frees `starts`. */
tracekit_status tk_seek_table_read(const tk_raw_input *raw, tk_seek_table *table, tk_error *error);

/* The frame that holds a decoded offset, or `count` if none does. */
size_t tk_seek_table_find(const tk_seek_table *table, uint64_t offset);

#endif

#include "io/seek_table.h"

#include <stdlib.h>

#include "io/codec.h"

#define SKIPPABLE_MAGIC UINT32_C(0x184d2a5e)
#define SEEKABLE_MAGIC UINT32_C(0x8f92eab1)

enum {
    HEADER_SIZE = 8, /* the magic, and the size of the rest */
    ENTRY_SIZE = 8,  /* the stored and the decoded size */
    CHECKSUM_SIZE = 4,
    FOOTER_SIZE = 9, /* the count, the flags and the magic */
    FLAGS_AT = 4,
    MAGIC_AT = 5,
    HAS_CHECKSUMS = 0x80,
    RESERVED_FLAGS = 0x7c,
    MOST_FRAMES = 1 << 20 /* bounds the memory; it is terabytes of our own frames */
};

void tk_seek_table_add(tk_buffer *table, uint32_t stored_size, uint32_t plain_size)
{
    if (!tk_buffer_room(table, HEADER_SIZE + ENTRY_SIZE + FOOTER_SIZE))
        return;
    char *at = table->data + (table->size ? table->size - FOOTER_SIZE : HEADER_SIZE);
    at = tk_put32(tk_put32(at, stored_size), plain_size);
    at = tk_put32(at, (uint32_t)((at - table->data - HEADER_SIZE) / ENTRY_SIZE));
    *at++ = 0;
    tk_buffer_commit(table, tk_put32(at, SEEKABLE_MAGIC));
    tk_put32(tk_put32(table->data, SKIPPABLE_MAGIC), (uint32_t)(table->size - HEADER_SIZE));
}

static tracekit_status add_up(const char *entries, size_t count, size_t entry_size,
                              uint64_t stored_size, tk_seek_table *table, tk_error *error)
{
    tk_frame_start *starts = calloc(count + 1, sizeof *starts);
    if (!starts)
        return tk_fail_memory(error);
    for (size_t frame = 0; frame < count; frame++, entries += entry_size) {
        starts[frame + 1].stored = starts[frame].stored + tk_load32(entries);
        starts[frame + 1].plain = starts[frame].plain + tk_load32(entries + 4);
    }
    if (starts[count].stored == stored_size)
        *table = (tk_seek_table){starts, count};
    else
        free(starts);
    return TRACEKIT_OK;
}

tracekit_status tk_seek_table_read(const tk_raw_input *raw, tk_seek_table *table, tk_error *error)
{
    char footer[FOOTER_SIZE];
    if (raw->total < FOOTER_SIZE)
        return TRACEKIT_OK;
    TK_TRY(tk_raw_input_read_at(raw, raw->total - FOOTER_SIZE, footer, FOOTER_SIZE, error));
    size_t count = tk_load32(footer);
    size_t entry_size = ENTRY_SIZE + (footer[FLAGS_AT] & HAS_CHECKSUMS ? CHECKSUM_SIZE : 0);
    size_t size = HEADER_SIZE + count * entry_size + FOOTER_SIZE;
    if (tk_load32(footer + MAGIC_AT) != SEEKABLE_MAGIC || footer[FLAGS_AT] & RESERVED_FLAGS ||
        count > MOST_FRAMES || size > raw->total)
        return TRACEKIT_OK;
    char *bytes = malloc(size);
    if (!bytes)
        return tk_fail_memory(error);
    tracekit_status status = tk_raw_input_read_at(raw, raw->total - size, bytes, size, error);
    if (status == TRACEKIT_OK && tk_load32(bytes) == SKIPPABLE_MAGIC &&
        tk_load32(bytes + 4) == size - HEADER_SIZE)
        status = add_up(bytes + HEADER_SIZE, count, entry_size, raw->total - size, table, error);
    free(bytes);
    return status;
}

size_t tk_seek_table_find(const tk_seek_table *table, uint64_t offset)
{
    size_t low = 0;
    for (size_t high = table->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (table->starts[middle + 1].plain <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

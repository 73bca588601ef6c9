#include "io/input.h"

#include <stdlib.h>

#include "io/decompressor.h"
#include "io/range.h"
#include "io/raw_input.h"
#include "io/utf16.h"

#define UTF8_MARK TK_STR("\xef\xbb\xbf")

/* Of a pipe or a device, which may never end. */
#define MOST_LEADING_ZEROS TK_MIB(256)

/* A web server may compress a file that is compressed already. */
enum {
    MOST_COMPRESSIONS = 2
};

struct tk_input {
    tk_raw_input raw;
    tk_decompressor decompressors[MOST_COMPRESSIONS];
    tk_utf16 utf16;
    tk_layer *top;
    tracekit_compression compression;
    bool marked;
    size_t depth; /* the decompressors in use */
    bool lost_start;
    uint64_t leading_zeros;
    bool sought_table;
    tk_seek_table table;
    tk_range range; /* if it is open, the only layer */
};

static void add_decompressor(tk_input *input)
{
    tk_decompressor *decompressor = &input->decompressors[input->depth++];
    tk_decompressor_open(decompressor, input->top, input->raw.name);
    input->top = &decompressor->layer;
}

/* Shows the first bytes that are not lost. One zero is not a hole: big-endian data can start so. */
static tracekit_status peek_start(tk_input *input, tk_str *start, tk_error *error)
{
    for (bool in_hole = false;; input->lost_start = true) {
        TK_TRY(tk_layer_peek(input->top, TK_LONGEST_CODEC_MAGIC, true, start, error));
        size_t zeros = 0;
        while (zeros < start->size && start->data[zeros] == 0)
            zeros++;
        in_hole =
            zeros > !in_hole && (input->raw.seekable || input->leading_zeros < MOST_LEADING_ZEROS);
        if (in_hole) {
            tk_layer_skip(input->top, zeros);
            input->leading_zeros += zeros;
        } else if (start->size || !tk_input_resume(input)) {
            return TRACEKIT_OK;
        }
    }
}

/* Stacks the layers that the first bytes ask for. */
static tracekit_status add_layers(tk_input *input, tk_error *error)
{
    tk_str start;
    for (;;) {
        TK_TRY(peek_start(input, &start, error));
        const tk_codec *codec = tk_codec_of(start);
        if (!codec || input->depth == MOST_COMPRESSIONS)
            break;
        if (input->depth == 0)
            input->compression = codec->compression;
        input->leading_zeros = 0;
        add_decompressor(input);
    }
    input->marked = tk_str_starts_with(start, UTF8_MARK) || tk_starts_with_utf16_mark(start);
    if (tk_starts_with_utf16_mark(start)) {
        TK_TRY(tk_utf16_open(&input->utf16, input->top, input->raw.name, error));
        input->top = &input->utf16.layer;
    } else if (input->marked) {
        tk_layer_skip(input->top, UTF8_MARK.size);
    }
    return TRACEKIT_OK;
}

static void remove_layers(tk_input *input)
{
    for (size_t depth = 0; depth < MOST_COMPRESSIONS; depth++)
        tk_decompressor_close(&input->decompressors[depth]);
    tk_utf16_close(&input->utf16);
    input->top = &input->raw.layer;
    input->compression = TRACEKIT_COMPRESSION_NONE;
    input->depth = 0;
    input->lost_start = false;
    input->leading_zeros = 0;
}

tracekit_status tk_input_open(const tk_origin *origin, const char *name, tk_input **input,
                              tk_error *error)
{
    *input = calloc(1, sizeof **input);
    if (!*input)
        return tk_fail_memory(error);
    remove_layers(*input);
    tracekit_status status = tk_raw_input_open(&(*input)->raw, origin, name, error);
    if (status == TRACEKIT_OK)
        status = add_layers(*input, error);
    if (status != TRACEKIT_OK) {
        tk_input_close(*input);
        *input = NULL;
    }
    return status;
}

tracekit_status tk_input_read(tk_input *input, char *buffer, size_t size, size_t *got,
                              tk_error *error)
{
    tk_room room = {.size = size};
    room.data = buffer;
    tracekit_status status = tk_layer_read(input->top, &room, true, error);
    *got = room.used;
    return status;
}

tracekit_status tk_input_peek(tk_input *input, size_t size, tk_str *bytes, tk_error *error)
{
    return tk_layer_peek(input->top, size, true, bytes, error);
}

bool tk_input_is_seekable(const tk_input *input)
{
    return input->raw.seekable;
}

tracekit_status tk_input_rewind(tk_input *input, tk_error *error)
{
    if (input->range.raw) {
        tk_range_rewind(&input->range);
        return TRACEKIT_OK;
    }
    TK_TRY(tk_raw_input_rewind(&input->raw, error));
    remove_layers(input);
    return add_layers(input, error);
}

static uint64_t decoded_size(const tk_input *input)
{
    return input->table.starts ? input->table.starts[input->table.count].plain : input->raw.total;
}

tracekit_status tk_input_plain_size(tk_input *input, uint64_t *size, tk_error *error)
{
    *size = 0;
    if (input->marked || input->lost_start || input->depth > 1)
        return TRACEKIT_OK;
    if (input->compression == TRACEKIT_COMPRESSION_ZSTD && !input->sought_table) {
        TK_TRY(tk_seek_table_read(&input->raw, &input->table, error));
        input->sought_table = true;
    }
    if (input->depth == 0 || input->table.starts)
        *size = decoded_size(input);
    return TRACEKIT_OK;
}

tracekit_status tk_input_open_range(const tk_input *whole, uint64_t offset, uint64_t size,
                                    tk_input **range, tk_error *error)
{
    tk_input *input = *range = calloc(1, sizeof *input);
    if (!input)
        return tk_fail_memory(error);
    uint64_t start = TK_MIN(offset, decoded_size(whole));
    uint64_t end = start + TK_MIN(size, decoded_size(whole) - start);
    tk_range_open(&input->range, &whole->raw, &whole->table, start, end);
    input->top = &input->range.layer;
    input->raw.seekable = true;
    input->compression =
        whole->table.starts ? TRACEKIT_COMPRESSION_ZSTD : TRACEKIT_COMPRESSION_NONE;
    return TRACEKIT_OK;
}

uint64_t tk_input_stored_offset(const tk_input *input, uint64_t offset)
{
    const tk_seek_table *table = &input->table;
    if (offset >= decoded_size(input))
        return input->raw.total;
    return table->starts ? table->starts[tk_seek_table_find(table, offset)].stored : offset;
}

const struct stat *tk_input_file(const tk_input *input)
{
    return &input->raw.file;
}

tracekit_compression tk_input_compression(const tk_input *input)
{
    return input->compression;
}

bool tk_input_was_marked(const tk_input *input)
{
    return input->marked;
}

tk_ending tk_input_ending(const tk_input *input)
{
    for (size_t depth = 0; depth < MOST_COMPRESSIONS; depth++) {
        if (input->decompressors[depth].ending != TK_ENDED_WHOLE)
            return input->decompressors[depth].ending;
    }
    return input->range.ending;
}

bool tk_input_resume(tk_input *input)
{
    size_t above = input->depth;
    while (above > 0 && input->decompressors[above - 1].ending != TK_ENDED_AT_GAP)
        above--;
    if (above == 0)
        return tk_range_resume(&input->range);
    tk_decompressor_resume(&input->decompressors[above - 1]);
    for (; above < input->depth; above++)
        tk_decompressor_search(&input->decompressors[above]);
    input->top->ended = false;
    return true;
}

bool tk_input_lost_start(const tk_input *input, uint64_t *offset)
{
    *offset = input->leading_zeros;
    return input->lost_start;
}

tracekit_status tk_input_skip_to_member(tk_input *input, tk_error *error)
{
    if (tk_input_ending(input) == TK_ENDED_AT_GAP && input->top->ended) {
        input->top->taken = input->top->ahead.size;
        input->lost_start = true;
        tk_input_resume(input);
        return TRACEKIT_OK;
    }
    if (input->top != &input->raw.layer ||
        (!input->raw.seekable && input->leading_zeros >= MOST_LEADING_ZEROS))
        return TRACEKIT_OK;
    add_decompressor(input);
    tk_decompressor_search(input->decompressors);
    input->lost_start = true;
    input->leading_zeros = 0;
    TK_TRY(add_layers(input, error));
    if (input->decompressors->codec)
        input->compression = input->decompressors->codec->compression;
    return TRACEKIT_OK;
}

void tk_input_progress(const tk_input *input, uint64_t *done, uint64_t *total)
{
    *done = input->raw.done;
    /* A file may grow while it is read. */
    *total = input->raw.total ? TK_MAX(input->raw.total, *done) : 0;
}

void tk_input_close(tk_input *input)
{
    if (!input)
        return;
    remove_layers(input);
    tk_range_close(&input->range);
    free(input->table.starts);
    tk_raw_input_close(&input->raw);
    free(input);
}

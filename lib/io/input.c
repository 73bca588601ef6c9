#include "io/input.h"

#include <stdlib.h>

#include "io/decompressor.h"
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
    TK_TRY(tk_raw_input_rewind(&input->raw, error));
    remove_layers(input);
    return add_layers(input, error);
}

uint64_t tk_input_plain_size(const tk_input *input)
{
    return input->top == &input->raw.layer && !input->marked && !input->lost_start
               ? input->raw.total
               : 0;
}

tracekit_status tk_input_read_at(const tk_input *input, uint64_t offset, char *buffer, size_t size,
                                 tk_error *error)
{
    return tk_raw_input_read_at(&input->raw, offset, buffer, size, error);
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
    return TK_ENDED_WHOLE;
}

bool tk_input_resume(tk_input *input)
{
    size_t above = input->depth;
    while (above > 0 && input->decompressors[above - 1].ending != TK_ENDED_AT_GAP)
        above--;
    if (above == 0)
        return false;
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
    tk_raw_input_close(&input->raw);
    free(input);
}

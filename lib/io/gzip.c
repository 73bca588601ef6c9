#include <limits.h>
#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>

#include "io/codec.h"

enum {
    GZIP_WINDOW_BITS = MAX_WBITS + 16, /* the 16 asks zlib for gzip's wrapper */
    DEFAULT_MEMORY_LEVEL = 8
};

static bool may_start(tk_str bytes)
{
    return memcmp(bytes.data, "\x1f\x8b", TK_MIN(bytes.size, 2)) == 0;
}

/* Runs inflate or deflate once. */
static int run(int (*step)(z_stream *, int), z_stream *stream, tk_str *input, tk_room *room,
               int flush)
{
    stream->next_in = (const Bytef *)input->data;
    stream->avail_in = input->size;
    stream->next_out = (Bytef *)room->data + room->used;
    stream->avail_out = (uInt)TK_MIN(room->size - room->used, UINT_MAX);
    int result = step(stream, flush);
    *input = tk_str_of((const char *)stream->next_in, stream->avail_in);
    room->used = (size_t)((char *)stream->next_out - room->data);
    return result;
}

static void *new_decompressor(void)
{
    z_stream *stream = calloc(1, sizeof *stream);
    if (stream && inflateInit2(stream, GZIP_WINDOW_BITS) == Z_OK)
        return stream;
    free(stream);
    return NULL;
}

static tk_codec_step decompress(void *state, tk_str *input, tk_room *room)
{
    switch (run(inflate, state, input, room, Z_NO_FLUSH)) {
    case Z_OK:
    case Z_BUF_ERROR:
        return TK_CODEC_MORE;
    case Z_STREAM_END:
        inflateReset(state);
        return TK_CODEC_DONE;
    case Z_MEM_ERROR:
        return TK_CODEC_NO_MEMORY;
    default:
        return TK_CODEC_DAMAGED;
    }
}

static void free_decompressor(void *state)
{
    inflateEnd(state);
    free(state);
}

static void *new_compressor(int level)
{
    z_stream *stream = calloc(1, sizeof *stream);
    if (stream && deflateInit2(stream, level ? level : Z_DEFAULT_COMPRESSION, Z_DEFLATED,
                               GZIP_WINDOW_BITS, DEFAULT_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK)
        return stream;
    free(stream);
    return NULL;
}

static tk_codec_step compress_some(void *state, tk_str *input, tk_room *room, tk_codec_goal goal)
{
    static const int flushes[] = {
        [TK_CODEC_TAKE] = Z_NO_FLUSH, [TK_CODEC_FLUSH] = Z_SYNC_FLUSH, [TK_CODEC_END] = Z_FINISH};
    int result = run(deflate, state, input, room, flushes[goal]);
    return result == Z_STREAM_END || room->used < room->size ? TK_CODEC_DONE : TK_CODEC_MORE;
}

static void free_compressor(void *state)
{
    deflateEnd(state);
    free(state);
}

const tk_codec tk_gzip = {
    .compression = TRACEKIT_COMPRESSION_GZIP,
    .name = "gzip",
    .highest_level = Z_BEST_COMPRESSION,
    .may_start = may_start,
    .magic_size = 2,
    .new_decompressor = new_decompressor,
    .decompress = decompress,
    .free_decompressor = free_decompressor,
    .new_compressor = new_compressor,
    .compress = compress_some,
    .free_compressor = free_compressor,
};

#include <limits.h>
#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>

#include "io/codec.h"
#include "io/crc32.h"

enum {
    GZIP_WINDOW_BITS = MAX_WBITS + 16,   /* the 16 asks zlib for gzip's wrapper */
    EITHER_WINDOW_BITS = MAX_WBITS + 32, /* and 32 for that or its own */
    DEFAULT_MEMORY_LEVEL = 8,
    TRAILER_SIZE = 8,
    FLUSH_SIZE = 16 /* what a flush may add to deflateBound */
};

static bool may_start(tk_str bytes)
{
    return memcmp(bytes.data, "\x1f\x8b", TK_MIN(bytes.size, 2)) == 0;
}

/* RFC 1952: the method, the flags, and after the time the extra flags and the system. */
static bool is_header(const unsigned char bytes[TK_LONGEST_CODEC_HEADER])
{
    return memcmp(bytes, "\x1f\x8b\x08", 3) == 0 && bytes[3] < 0x20 && !(bytes[8] & ~6) &&
           (bytes[9] < 0x20 || bytes[9] == 0xff);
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

/*
 * The trailer is checked here and not by zlib, for the sake of a faster checksum. That leaves the
 * header's own, optional checksum unchecked, which covers no data.
 */
typedef struct inflater {
    z_stream stream;
    uint32_t crc;
    uint64_t last_bytes; /* the last eight that were taken */
} inflater;

static inflater *new_inflater(int window_bits)
{
    inflater *made = calloc(1, sizeof *made);
    if (made && inflateInit2(&made->stream, window_bits) == Z_OK)
        return made;
    free(made);
    return NULL;
}

static void *new_decompressor(void)
{
    inflater *gzip = new_inflater(GZIP_WINDOW_BITS);
    if (gzip)
        inflateValidate(&gzip->stream, 0);
    return gzip;
}

static tk_codec_step step_of(int result)
{
    switch (result) {
    case Z_OK:
    case Z_BUF_ERROR:
        return TK_CODEC_MORE;
    case Z_STREAM_END:
        return TK_CODEC_DONE;
    case Z_MEM_ERROR:
        return TK_CODEC_NO_MEMORY;
    default:
        return TK_CODEC_DAMAGED;
    }
}

static tk_codec_step end_member(inflater *gzip)
{
    uint64_t trailer = (uint64_t)gzip->stream.total_out << 32 | gzip->crc;
    inflateReset(&gzip->stream);
    gzip->crc = 0;
    return gzip->last_bytes == trailer ? TK_CODEC_DONE : TK_CODEC_DAMAGED;
}

static tk_codec_step decompress(void *state, tk_str *input, tk_room *room)
{
    inflater *gzip = state;
    size_t offered = input->size;
    size_t used = room->used;
    int result = run(inflate, &gzip->stream, input, room, Z_NO_FLUSH);
    gzip->crc = tk_crc32(gzip->crc, room->data + used, room->used - used);
    for (size_t back = TK_MIN(offered - input->size, sizeof gzip->last_bytes); back > 0; back--)
        gzip->last_bytes = gzip->last_bytes >> 8 | (uint64_t)(unsigned char)*(input->data - back)
                                                       << 56;
    return result == Z_STREAM_END ? end_member(gzip) : step_of(result);
}

static void *new_zlib_decompressor(void)
{
    return new_inflater(EITHER_WINDOW_BITS);
}

static tk_codec_step decompress_zlib(void *state, tk_str *input, tk_room *room)
{
    z_stream *stream = &((inflater *)state)->stream;
    int result = run(inflate, stream, input, room, Z_NO_FLUSH);
    if (result == Z_STREAM_END)
        inflateReset(stream);
    return step_of(result);
}

static void free_decompressor(void *state)
{
    inflateEnd(&((inflater *)state)->stream);
    free(state);
}

/* A block and its state take less than 1 MiB at any level. */
static size_t most_blocks(int level)
{
    (void)level;
    return SIZE_MAX;
}

static z_stream *new_compressor(int level)
{
    z_stream *stream = calloc(1, sizeof *stream);
    if (stream && deflateInit2(stream, level ? level : Z_DEFAULT_COMPRESSION, Z_DEFLATED,
                               -MAX_WBITS, DEFAULT_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK)
        return stream;
    free(stream);
    return NULL;
}

static bool start_block(tk_block *block)
{
    block->state = block->state ? block->state : new_compressor(block->level);
    if (!block->state)
        return false;
    block->crc = 0;
    deflateReset(block->state);
    if (block->is_first) /* deflate, no name, no time, from Unix */
        tk_buffer_add_str(&block->stored, TK_STR("\x1f\x8b\x08\0\0\0\0\0\0\x03"));
    else
        deflateSetDictionary(block->state, (const Bytef *)block->bytes.data, (uInt)block->start);
    return true;
}

/* A flush ends on a whole byte, so the blocks join into one deflate stream. */
static bool compress_block(tk_block *block)
{
    if (block->done == block->start && !start_block(block))
        return false;
    tk_str bytes = tk_buffer_str(&block->bytes);
    bytes = tk_str_of(bytes.data + block->done, bytes.size - block->done);
    block->crc = tk_crc32(block->crc, bytes.data, bytes.size);
    tk_room room = {.size = deflateBound(block->state, bytes.size) + FLUSH_SIZE};
    room.data = tk_buffer_room(&block->stored, room.size);
    if (block->stored.failed)
        return false;
    run(deflate, block->state, &bytes, &room,
        block->goal == TK_CODEC_END ? Z_FINISH : Z_SYNC_FLUSH);
    block->stored.size += room.used;
    return room.used < room.size;
}

/* The checksum of all bytes, and the low half of their count. */
static void add_to_trailer(tk_buffer *trailer, const tk_block *block)
{
    if (block->is_first)
        tk_buffer_add(trailer, (char[TRAILER_SIZE]){0}, TRAILER_SIZE);
    if (trailer->failed)
        return;
    uint32_t size = (uint32_t)(block->bytes.size - block->start);
    char *at =
        tk_put32(trailer->data, tk_crc32_combine(tk_load32(trailer->data), block->crc, size));
    tk_put32(at, tk_load32(at) + size);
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
    .is_header = is_header,
    .new_decompressor = new_decompressor,
    .decompress = decompress,
    .free_decompressor = free_decompressor,
    .block_size = TK_KIB(256),
    .history_size = 1 << MAX_WBITS,
    .most_blocks = most_blocks,
    .compress = compress_block,
    .add_to_trailer = add_to_trailer,
    .free_compressor = free_compressor,
};

const tk_codec tk_zlib = {
    .name = "zlib",
    .new_decompressor = new_zlib_decompressor,
    .decompress = decompress_zlib,
    .free_decompressor = free_decompressor,
};

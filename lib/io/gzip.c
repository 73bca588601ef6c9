#include <stdlib.h>

#include "io/crc32.h"
#include "io/inflate.h"

enum {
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
    tk_zlib_run(deflate, block->state, &bytes, &room,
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
    .new_decompressor = tk_inflater_new,
    .decompress = tk_inflate,
    .free_decompressor = tk_inflater_free,
    .block_size = TK_KIB(256),
    .history_size = 1 << MAX_WBITS,
    .most_blocks = most_blocks,
    .compress = compress_block,
    .add_to_trailer = add_to_trailer,
    .free_compressor = free_compressor,
};

#include <zstd.h>
#include <zstd_errors.h>

#include "io/codec.h"
#include "io/seek_table.h"

static bool may_start(tk_str bytes)
{
    size_t size = TK_MIN(bytes.size, 4);
    bool skippable =
        (bytes.data[0] & 0xf0) == 0x50 && memcmp(bytes.data + 1, "\x2a\x4d\x18", size - 1) == 0;
    return skippable || memcmp(bytes.data, "\x28\xb5\x2f\xfd", size) == 0;
}

/* RFC 8878: the descriptor has an unused and a reserved bit. */
static bool is_header(const unsigned char bytes[TK_LONGEST_CODEC_HEADER])
{
    return memcmp(bytes, "\x28\xb5\x2f\xfd", 4) == 0 && !(bytes[4] & 0x18);
}

static void *new_decompressor(void)
{
    ZSTD_DCtx *context = ZSTD_createDCtx();
    if (context)
        ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax, TK_ZSTD_WINDOW_LOG_LIMIT);
    return context;
}

static tk_codec_step step_of(size_t result)
{
    switch (ZSTD_getErrorCode(result)) {
    case ZSTD_error_no_error:
        return result == 0 ? TK_CODEC_DONE : TK_CODEC_MORE;
    case ZSTD_error_memory_allocation:
        return TK_CODEC_NO_MEMORY;
    case ZSTD_error_frameParameter_windowTooLarge:
        return TK_CODEC_WINDOW_TOO_LARGE;
    default:
        return TK_CODEC_DAMAGED;
    }
}

/*
 * A call that meets damage does not report the bytes that it gave before. So one call only gives
 * out what is held, and another, which has no room, decodes one block more.
 */
static tk_codec_step decompress(void *state, tk_str *input, tk_room *room)
{
    ZSTD_outBuffer out = {room->data, room->size, room->used};
    ZSTD_inBuffer in = {input->data, 0, 0};
    size_t result = ZSTD_decompressStream(state, &out, &in);
    if (step_of(result) == TK_CODEC_MORE && out.pos == room->used && input->size) {
        in.size = input->size;
        result = ZSTD_decompressStream(state, &(ZSTD_outBuffer){room->data, 0, 0}, &in);
        *input = tk_str_of(input->data + in.pos, in.size - in.pos);
    }
    room->used = out.pos;
    return step_of(result);
}

static void free_decompressor(void *state)
{
    ZSTD_freeDCtx(state);
}

/* Besides its block, a context takes 2 MiB at level 3, 12 MiB at level 9, and up to 50 MiB. */
static size_t most_blocks(int level)
{
    if (level <= ZSTD_CLEVEL_DEFAULT)
        return 4;
    return level <= 9 ? 2 : 1;
}

static bool compress(tk_block *block)
{
    if (!block->state) {
        block->state = ZSTD_createCCtx();
        if (!block->state)
            return false;
        ZSTD_CCtx_setParameter(block->state, ZSTD_c_compressionLevel, block->level);
        ZSTD_CCtx_setParameter(block->state, ZSTD_c_checksumFlag, 1);
    }
    tk_str bytes = tk_buffer_str(&block->bytes);
    ZSTD_inBuffer in = {bytes.data, bytes.size, block->done};
    /* With this much room, one call does it all. */
    ZSTD_outBuffer out = {.size = ZSTD_compressBound(in.size - in.pos)};
    out.dst = tk_buffer_room(&block->stored, out.size);
    ZSTD_EndDirective directive = block->goal == TK_CODEC_FLUSH ? ZSTD_e_flush : ZSTD_e_end;
    if (!out.dst || ZSTD_compressStream2(block->state, &out, &in, directive) != 0)
        return false;
    block->stored.size += out.pos;
    return true;
}

static void add_to_trailer(tk_buffer *trailer, const tk_block *block)
{
    tk_seek_table_add(trailer, (uint32_t)block->stored.size, (uint32_t)block->bytes.size);
}

static void free_compressor(void *state)
{
    ZSTD_freeCCtx(state);
}

const tk_codec tk_zstd = {
    .compression = TRACEKIT_COMPRESSION_ZSTD,
    .name = "zstd",
    .highest_level = 19,
    .may_start = may_start,
    .magic_size = 4,
    .is_header = is_header,
    .new_decompressor = new_decompressor,
    .decompress = decompress,
    .free_decompressor = free_decompressor,
    .block_size = TK_MIB(4),
    .most_blocks = most_blocks,
    .is_seekable = true,
    .compress = compress,
    .add_to_trailer = add_to_trailer,
    .free_compressor = free_compressor,
};

#include <zstd.h>
#include <zstd_errors.h>

#include "io/codec.h"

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

static void *new_compressor(int level)
{
    ZSTD_CCtx *context = ZSTD_createCCtx();
    if (context) {
        ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level);
        ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    }
    return context;
}

static tk_codec_step compress(void *state, tk_str *input, tk_room *room, tk_codec_goal goal)
{
    static const ZSTD_EndDirective directives[] = {[TK_CODEC_TAKE] = ZSTD_e_continue,
                                                   [TK_CODEC_FLUSH] = ZSTD_e_flush,
                                                   [TK_CODEC_END] = ZSTD_e_end};
    ZSTD_outBuffer out = {room->data, room->size, room->used};
    ZSTD_inBuffer in = {input->data, input->size, 0};
    size_t held = ZSTD_compressStream2(state, &out, &in, directives[goal]);
    if (ZSTD_isError(held))
        return TK_CODEC_NO_MEMORY;
    *input = tk_str_of(input->data + in.pos, in.size - in.pos);
    room->used = out.pos;
    return input->size == 0 && (goal == TK_CODEC_TAKE || held == 0) ? TK_CODEC_DONE : TK_CODEC_MORE;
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
    .new_compressor = new_compressor,
    .compress = compress,
    .free_compressor = free_compressor,
};

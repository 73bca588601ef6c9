#include "io/inflate.h"

#include <limits.h>
#include <stdlib.h>

#ifdef TK_HAVE_ISAL
#include <isa-l/igzip_lib.h>
#endif

enum {
    GZIP_WINDOW_BITS = MAX_WBITS + 16,   /* the 16 asks zlib for gzip's wrapper */
    EITHER_WINDOW_BITS = MAX_WBITS + 32, /* and 32 for that or its own */
    AT_BLOCK_START = 128                 /* in a stream's data_type */
};

typedef struct inflater {
    z_stream stream;
    bool in_body;
#ifdef TK_HAVE_ISAL
    bool failed;
    struct inflate_state isal;
#endif
} inflater;

int tk_zlib_run(int (*step)(z_stream *, int), z_stream *stream, tk_str *input, tk_room *room,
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

static tk_codec_step with_zlib(inflater *state, tk_str *input, tk_room *room, int flush)
{
    switch (tk_zlib_run(inflate, &state->stream, input, room, flush)) {
    case Z_OK:
    case Z_BUF_ERROR:
        return TK_CODEC_MORE;
    case Z_STREAM_END:
        inflateReset(&state->stream);
        return TK_CODEC_DONE;
    case Z_MEM_ERROR:
        return TK_CODEC_NO_MEMORY;
    default:
        return TK_CODEC_DAMAGED;
    }
}

static tk_codec_step all_with_zlib(void *state, tk_str *input, tk_room *room)
{
    return with_zlib(state, input, room, Z_NO_FLUSH);
}

#ifdef TK_HAVE_ISAL

static void start_body(inflater *gzip)
{
    inflateReset(&gzip->stream);
    gzip->failed = false;
    isal_inflate_init(&gzip->isal);
    gzip->isal.crc_flag = ISAL_GZIP_NO_HDR_VER;
}

/* At a wrong symbol or distance, ISA-L counts the bytes of that match without writing them. */
static void drop_last_match(struct inflate_state *isal, const uint8_t *first_out)
{
    int32_t held = TK_MIN(isal->tmp_out_valid - isal->tmp_out_processed, ISAL_LOOK_AHEAD);
    isal->tmp_out_valid -= held;
    isal->next_out -= TK_MIN(isal->next_out - first_out, (ptrdiff_t)ISAL_LOOK_AHEAD - held);
}

static bool run_isal(struct inflate_state *isal, tk_str *input, tk_room *room)
{
    uint8_t *first_out = (uint8_t *)room->data + room->used;
    memcpy(&isal->next_in, &input->data, sizeof isal->next_in); /* it lacks only the const */
    isal->avail_in = input->size;
    isal->next_out = first_out;
    isal->avail_out = (uint32_t)TK_MIN(room->size - room->used, INT_MAX);
    int result = isal_inflate(isal);
    if (result == ISAL_INVALID_SYMBOL || result == ISAL_INVALID_LOOKBACK)
        drop_last_match(isal, first_out);
    /* After damage the pointers are right, but the counts are not. */
    size_t taken = (size_t)((const char *)isal->next_in - input->data);
    *input = tk_str_of(input->data + taken, input->size - taken);
    room->used += (size_t)(isal->next_out - first_out);
    return result == ISAL_DECOMP_OK;
}

/* ISA-L decodes ahead into a buffer of its own, and at damage would keep what is left there. */
static tk_codec_step give_rest(struct inflate_state *isal, tk_room *room)
{
    size_t rest = (size_t)(isal->tmp_out_valid - isal->tmp_out_processed);
    size_t size = TK_MIN(rest, room->size - room->used);
    memcpy(room->data + room->used, isal->tmp_out_buffer + isal->tmp_out_processed, size);
    room->used += size;
    isal->tmp_out_processed += (int32_t)size;
    return size < rest ? TK_CODEC_MORE : TK_CODEC_DAMAGED;
}

/* It decodes up to three symbols at once, so at a cut it may give two bytes fewer than zlib. */
static tk_codec_step inflate_body(inflater *gzip, tk_str *input, tk_room *room)
{
    gzip->failed = gzip->failed || !run_isal(&gzip->isal, input, room);
    if (gzip->failed)
        return give_rest(&gzip->isal, room);
    return gzip->isal.block_state == ISAL_BLOCK_FINISH ? TK_CODEC_DONE : TK_CODEC_MORE;
}

#else

static void start_body(inflater *gzip)
{
    inflateValidate(&gzip->stream, 1);
}

static tk_codec_step inflate_body(inflater *gzip, tk_str *input, tk_room *room)
{
    return all_with_zlib(gzip, input, room);
}

#endif

/* zlib reads the header in either build. Its optional checksum covers no data, and is ignored. */
tk_codec_step tk_inflate(void *state, tk_str *input, tk_room *room)
{
    inflater *gzip = state;
    if (!gzip->in_body) {
        inflateValidate(&gzip->stream, 0);
        tk_codec_step step = with_zlib(gzip, input, room, Z_BLOCK);
        if (step != TK_CODEC_MORE || !(gzip->stream.data_type & AT_BLOCK_START))
            return step;
        start_body(gzip);
    }
    tk_codec_step step = inflate_body(gzip, input, room);
    gzip->in_body = step == TK_CODEC_MORE;
    return step;
}

static inflater *new_inflater(int window_bits)
{
    /* Each false header in damaged data makes a new one, so ISA-L's 85 KiB are not cleared. */
    inflater *made = malloc(sizeof *made);
    if (!made)
        return NULL;
    made->stream = (z_stream){0};
    made->in_body = false;
    if (inflateInit2(&made->stream, window_bits) == Z_OK)
        return made;
    free(made);
    return NULL;
}

void *tk_inflater_new(void)
{
    return new_inflater(GZIP_WINDOW_BITS);
}

static void *new_for_either(void)
{
    return new_inflater(EITHER_WINDOW_BITS);
}

void tk_inflater_free(void *state)
{
    inflateEnd(&((inflater *)state)->stream);
    free(state);
}

const tk_codec tk_zlib = {
    .name = "zlib",
    .new_decompressor = new_for_either,
    .decompress = all_with_zlib,
    .free_decompressor = tk_inflater_free,
};

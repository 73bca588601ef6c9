#include "io/decompressor.h"

static const tk_codec *codec_that_may_start(tk_str bytes)
{
    if (bytes.size == 0)
        return NULL;
    if (tk_gzip.may_start(bytes))
        return &tk_gzip;
    return tk_zstd.may_start(bytes) ? &tk_zstd : NULL;
}

const tk_codec *tk_codec_of(tk_str start)
{
    const tk_codec *codec = codec_that_may_start(start);
    return codec && start.size >= codec->magic_size ? codec : NULL;
}

static tracekit_status end(tk_decompressor *decompressor, tk_ending ending)
{
    decompressor->layer.ended = true;
    decompressor->ending = ending;
    return TRACEKIT_OK;
}

static void free_state(tk_decompressor *decompressor)
{
    if (decompressor->state)
        decompressor->codec->free_decompressor(decompressor->state);
}

static tracekit_status start_member(tk_decompressor *decompressor, const tk_codec *codec,
                                    tk_error *error)
{
    if (codec != decompressor->codec || !decompressor->state) {
        free_state(decompressor);
        decompressor->codec = codec;
        decompressor->state = codec->new_decompressor();
        if (!decompressor->state)
            return tk_fail_memory(error);
    }
    decompressor->in_member = true;
    return TRACEKIT_OK;
}

/* Starts the next member or ends the layer, unless that means waiting. */
static tracekit_status find_member(tk_decompressor *decompressor, bool may_wait, tk_error *error)
{
    tk_layer *below = decompressor->below;
    tk_str bytes;
    size_t zeros;
    do { /* Tapes and preallocated files pad with zeros. */
        TK_TRY(tk_layer_peek(below, TK_LONGEST_CODEC_MAGIC, may_wait, &bytes, error));
        for (zeros = 0; zeros < bytes.size && bytes.data[zeros] == 0;)
            zeros++;
        tk_layer_skip(below, zeros);
    } while (zeros > 0);

    if (bytes.size < TK_LONGEST_CODEC_MAGIC && !below->ended)
        return TRACEKIT_OK;
    const tk_codec *codec = codec_that_may_start(bytes);
    if (codec)
        return start_member(decompressor, codec, error);
    return end(decompressor, bytes.size ? TK_ENDED_TRAILING_BYTES : TK_ENDED_WHOLE);
}

static tracekit_status run_codec(tk_decompressor *decompressor, tk_str input, tk_room *room,
                                 tk_error *error)
{
    tk_str rest = input;
    size_t before = room->used;
    tk_codec_step step = decompressor->codec->decompress(decompressor->state, &rest, room);
    tk_layer_skip(decompressor->below, input.size - rest.size);
    decompressor->drained = input.size == 0 && room->used == before;
    decompressor->in_member = step == TK_CODEC_MORE;
    switch (step) {
    case TK_CODEC_DAMAGED:
        return end(decompressor, TK_ENDED_DAMAGED);
    case TK_CODEC_NO_MEMORY:
        return tk_fail_memory(error);
    case TK_CODEC_WINDOW_TOO_LARGE:
        return tk_fail_at(error, TRACEKIT_ERROR_LIMIT, decompressor->name, TK_NOWHERE,
                          "its zstd window is over the limit of %d MiB; pipe it through "
                          "'zstd -d --long=31'",
                          1 << (TK_ZSTD_WINDOW_LOG_LIMIT - 20));
    default:
        return TRACEKIT_OK;
    }
}

static tracekit_status produce(tk_layer *layer, tk_room *room, bool may_wait, tk_error *error)
{
    tk_decompressor *decompressor = (tk_decompressor *)layer;
    for (size_t start = room->used; room->used == start && !layer->ended;) {
        if (!decompressor->in_member)
            TK_TRY(find_member(decompressor, may_wait, error));
        if (!decompressor->in_member)
            break;
        tk_str input;
        bool starved = decompressor->drained;
        TK_TRY(tk_layer_peek(decompressor->below, 1, may_wait && starved, &input, error));
        if (input.size == 0 && starved)
            return decompressor->below->ended ? end(decompressor, TK_ENDED_CUT) : TRACEKIT_OK;
        TK_TRY(run_codec(decompressor, input, room, error));
    }
    return TRACEKIT_OK;
}

void tk_decompressor_open(tk_decompressor *decompressor, tk_layer *below, const char *name)
{
    *decompressor = (tk_decompressor){.layer.produce = produce, .below = below, .name = name};
}

void tk_decompressor_close(tk_decompressor *decompressor)
{
    free_state(decompressor);
    tk_layer_reset(&decompressor->layer);
    *decompressor = (tk_decompressor){0};
}

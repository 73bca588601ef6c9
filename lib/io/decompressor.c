#include "io/decompressor.h"

/* A codec may run this far past damage, and over the next header, before it notices. */
#define LONGEST_OVERRUN TK_KIB(256)

/* A member that is cut after so many zeros has taken unwritten blocks for data. */
#define TELLING_ZEROS 16U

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

static void skip(tk_decompressor *decompressor, size_t size)
{
    tk_layer_skip(decompressor->below, size);
    decompressor->at += size;
}

static void free_state(tk_decompressor *decompressor)
{
    if (decompressor->state)
        decompressor->codec->free_decompressor(decompressor->state);
    decompressor->state = NULL;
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
    decompressor->drained = false;
    decompressor->member_at = decompressor->at;
    return TRACEKIT_OK;
}

/* Goes back to search what the codec has taken, but never twice, which keeps the work linear. */
static void abandon_member(tk_decompressor *decompressor, tk_ending ending)
{
    uint64_t at = decompressor->at;
    uint64_t from = TK_MAX(decompressor->member_at + 1, TK_MIN(decompressor->furthest_failure, at));
    if (from > at) {
        skip(decompressor, 1);
    } else {
        size_t overrun = (size_t)TK_MIN(at - from, (uint64_t)LONGEST_OVERRUN);
        tk_layer_unskip(decompressor->below, overrun);
        decompressor->at -= overrun;
    }
    decompressor->furthest_failure = TK_MAX(decompressor->furthest_failure, at);
    free_state(decompressor);
    decompressor->in_member = false;
    decompressor->searching = true;
    decompressor->ending = ending;
}

/* After the last member, zeros are padding and text is an appendix. All else was a member once. */
static void pass_byte(tk_decompressor *decompressor, unsigned char byte)
{
    if (decompressor->ending != TK_ENDED_WHOLE && decompressor->ending != TK_ENDED_TRAILING_BYTES)
        return;
    bool is_text = (byte >= ' ' && byte <= '~') || (byte >= '\t' && byte <= '\r');
    if (byte == 0)
        decompressor->passed_zeros = true;
    else if (is_text && !decompressor->passed_zeros)
        decompressor->ending = TK_ENDED_TRAILING_BYTES;
    else
        decompressor->ending = TK_ENDED_DAMAGED;
}

/* Ends the layer, before a member or for good, unless that means waiting. */
static tracekit_status search(tk_decompressor *decompressor, bool may_wait, tk_error *error)
{
    for (;;) {
        tk_str bytes;
        TK_TRY(
            tk_layer_peek(decompressor->below, TK_LONGEST_CODEC_HEADER, may_wait, &bytes, error));
        bool is_rest = bytes.size < TK_LONGEST_CODEC_HEADER;
        if (is_rest && !decompressor->below->ended)
            return TRACEKIT_OK;
        const unsigned char *at = (const unsigned char *)bytes.data;
        size_t size = is_rest ? bytes.size : bytes.size - (TK_LONGEST_CODEC_HEADER - 1);
        size_t passed = 0;
        while (passed < size &&
               (is_rest || !(tk_gzip.is_header(at + passed) || tk_zstd.is_header(at + passed))))
            pass_byte(decompressor, at[passed++]);
        skip(decompressor, passed);
        if (passed < size)
            decompressor->ending = TK_ENDED_AT_GAP;
        decompressor->layer.ended = is_rest || passed < size;
        if (decompressor->layer.ended)
            return TRACEKIT_OK;
    }
}

/* Starts the next member or ends the layer, unless that means waiting. */
static tracekit_status find_member(tk_decompressor *decompressor, bool may_wait, tk_error *error)
{
    if (!decompressor->searching) {
        tk_str bytes;
        TK_TRY(tk_layer_peek(decompressor->below, TK_LONGEST_CODEC_MAGIC, may_wait, &bytes, error));
        if (bytes.size < TK_LONGEST_CODEC_MAGIC && !decompressor->below->ended)
            return TRACEKIT_OK;
        const tk_codec *codec = codec_that_may_start(bytes);
        if (codec)
            return start_member(decompressor, codec, error);
        decompressor->searching = true;
    }
    return search(decompressor, may_wait, error);
}

static void count_last_zeros(tk_decompressor *decompressor, const char *taken, size_t size)
{
    size_t zeros = 0;
    while (zeros < size && zeros < TELLING_ZEROS && taken[size - 1 - zeros] == 0)
        zeros++;
    decompressor->last_zeros = zeros + (zeros == size ? decompressor->last_zeros : 0);
}

static tracekit_status run_codec(tk_decompressor *decompressor, tk_str input, tk_room *room,
                                 tk_error *error)
{
    tk_str rest = input;
    size_t before = room->used;
    tk_codec_step step = decompressor->codec->decompress(decompressor->state, &rest, room);
    count_last_zeros(decompressor, input.data, input.size - rest.size);
    skip(decompressor, input.size - rest.size);
    decompressor->drained = input.size == 0 && room->used == before;
    decompressor->in_member = step == TK_CODEC_MORE;
    if (step == TK_CODEC_NO_MEMORY)
        return tk_fail_memory(error);
    if (step == TK_CODEC_WINDOW_TOO_LARGE && decompressor->member_at == 0)
        return tk_fail_at(error, TRACEKIT_ERROR_LIMIT, decompressor->name, TK_NOWHERE,
                          "its zstd window is over the limit of %d MiB; pipe it through "
                          "'zstd -d --long=31'",
                          1 << (TK_ZSTD_WINDOW_LOG_LIMIT - 20));
    if (step != TK_CODEC_MORE && step != TK_CODEC_DONE)
        abandon_member(decompressor, TK_ENDED_DAMAGED);
    return TRACEKIT_OK;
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
        if (input.size || !starved)
            TK_TRY(run_codec(decompressor, input, room, error));
        else if (decompressor->below->ended)
            abandon_member(decompressor, decompressor->last_zeros < TELLING_ZEROS
                                             ? TK_ENDED_CUT
                                             : TK_ENDED_DAMAGED);
        else
            break;
    }
    return TRACEKIT_OK;
}

void tk_decompressor_open(tk_decompressor *decompressor, tk_layer *below, const char *name)
{
    *decompressor = (tk_decompressor){.layer.produce = produce, .below = below, .name = name};
    below->history = LONGEST_OVERRUN;
}

void tk_decompressor_search(tk_decompressor *decompressor)
{
    decompressor->layer.ended = false;
    decompressor->searching = true;
    decompressor->ending = TK_ENDED_DAMAGED;
}

void tk_decompressor_resume(tk_decompressor *decompressor)
{
    decompressor->layer.ended = false;
    decompressor->searching = false;
    decompressor->passed_zeros = false;
    decompressor->ending = TK_ENDED_WHOLE;
}

void tk_decompressor_close(tk_decompressor *decompressor)
{
    free_state(decompressor);
    tk_layer_reset(&decompressor->layer);
    *decompressor = (tk_decompressor){0};
}

#include "io/compressor.h"

#include <stdlib.h>

#define BLOCK_SIZE TK_KIB(64)

/* A codec's choices may depend on the pieces that it is fed, so those are blocks of one size. */
struct tk_compressor {
    const tk_codec *codec;
    void *state;
    tk_raw_output *raw;
    size_t gathered;
    char block[BLOCK_SIZE];
    char compressed[BLOCK_SIZE];
};

tracekit_status tk_compressor_new(const tk_codec *codec, int level, tk_raw_output *raw,
                                  tk_compressor **compressor, tk_error *error)
{
    if (level < 0 || level > codec->highest_level)
        return tk_fail(error, TRACEKIT_ERROR_USAGE, "%s has no level %d: choose from 1 to %d",
                       codec->name, level, codec->highest_level);
    tk_compressor *made = malloc(sizeof *made);
    void *state = made ? codec->new_compressor(level) : NULL;
    if (!state) {
        free(made);
        return tk_fail_memory(error);
    }
    made->codec = codec;
    made->state = state;
    made->raw = raw;
    made->gathered = 0;
    *compressor = made;
    return TRACEKIT_OK;
}

static tracekit_status feed(tk_compressor *compressor, tk_str block, tk_codec_goal goal,
                            tk_error *error)
{
    tk_codec_step step;
    do {
        tk_room room = {.data = compressor->compressed, .size = sizeof compressor->compressed};
        step = compressor->codec->compress(compressor->state, &block, &room, goal);
        TK_TRY(tk_raw_output_write(compressor->raw, room.data, room.used, error));
    } while (step == TK_CODEC_MORE);
    return step == TK_CODEC_DONE ? TRACEKIT_OK : tk_fail_memory(error);
}

tracekit_status tk_compressor_drain(tk_compressor *compressor, tk_codec_goal goal, tk_error *error)
{
    tk_str block = tk_str_of(compressor->block, compressor->gathered);
    compressor->gathered = 0;
    return feed(compressor, block, goal, error);
}

tracekit_status tk_compressor_write(tk_compressor *compressor, const char *data, size_t size,
                                    tk_error *error)
{
    for (size_t done = 0, part; done < size; done += part) {
        part = TK_MIN(size - done, BLOCK_SIZE - compressor->gathered);
        if (part == BLOCK_SIZE) {
            TK_TRY(feed(compressor, tk_str_of(data + done, part), TK_CODEC_TAKE, error));
            continue;
        }
        memcpy(compressor->block + compressor->gathered, data + done, part);
        compressor->gathered += part;
        if (compressor->gathered == BLOCK_SIZE)
            TK_TRY(tk_compressor_drain(compressor, TK_CODEC_TAKE, error));
    }
    return TRACEKIT_OK;
}

void tk_compressor_free(tk_compressor *compressor)
{
    if (compressor)
        compressor->codec->free_compressor(compressor->state);
    free(compressor);
}

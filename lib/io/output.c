#include "io/output.h"

#include <stdlib.h>

#include "io/background.h"
#include "io/compressor.h"
#include "io/raw_output.h"

/* Below this size, waking a thread costs more than it saves. */
#define WORTH_A_THREAD TK_KIB(32)

struct tk_output {
    tk_raw_output raw;
    tk_compressor *compressor;
    tk_background *background;
    bool may_start_thread;
};

static tracekit_status set_up(tk_output *output, const tk_destination *destination,
                              const char *name, tk_output_settings settings, tk_error *error)
{
    if (settings.compression != TRACEKIT_COMPRESSION_NONE) {
        const tk_codec *codec = settings.compression == tk_gzip.compression ? &tk_gzip : &tk_zstd;
        TK_TRY(tk_compressor_new(codec, settings.level, &output->raw, &output->compressor, error));
    }
    TK_TRY(tk_raw_output_open(&output->raw, destination, name, settings.atomic, error));
    output->may_start_thread = settings.background && !output->raw.destination.write;
    return TRACEKIT_OK;
}

tracekit_status tk_output_open(const tk_destination *destination, const char *name,
                               tk_output_settings settings, tk_output **output, tk_error *error)
{
    tk_output *opened = calloc(1, sizeof *opened);
    *output = NULL;
    if (!opened)
        return tk_fail_memory(error);
    tracekit_status status = set_up(opened, destination, name, settings, error);
    if (status == TRACEKIT_OK)
        *output = opened;
    else
        tk_output_free(opened);
    return status;
}

static tracekit_status pass_on(void *context, const tk_buffer *bytes, tk_error *error)
{
    tk_output *output = context;
    if (output->compressor)
        return tk_compressor_write(output->compressor, bytes->data, bytes->size, error);
    return tk_raw_output_write(&output->raw, bytes->data, bytes->size, error);
}

static tracekit_status catch_up(tk_output *output, tk_error *error)
{
    return output->background ? tk_background_wait(output->background, error) : TRACEKIT_OK;
}

tracekit_status tk_output_write(tk_output *output, tk_buffer *bytes, tk_error *error)
{
    if (bytes->failed)
        return tk_fail_memory(error);
    bool large = bytes->size >= WORTH_A_THREAD;
    if (large && output->may_start_thread) {
        output->may_start_thread = false;
        output->background = tk_background_start(pass_on, output);
    }
    if (large && output->background)
        return tk_background_hand_over(output->background, bytes, error);
    TK_TRY(catch_up(output, error));
    TK_TRY(pass_on(output, bytes, error));
    bytes->size = 0;
    return TRACEKIT_OK;
}

static tracekit_status drain(tk_output *output, tk_codec_goal goal, tk_error *error)
{
    TK_TRY(catch_up(output, error));
    return output->compressor ? tk_compressor_drain(output->compressor, goal, error) : TRACEKIT_OK;
}

tracekit_status tk_output_flush(tk_output *output, tk_error *error)
{
    return drain(output, TK_CODEC_FLUSH, error);
}

void tk_output_restrict(tk_output *output, mode_t mode, gid_t group)
{
    tk_raw_output_restrict(&output->raw, mode, group);
}

bool tk_output_add_input(tk_output *output, const struct stat *input)
{
    if (S_ISREG(input->st_mode))
        tk_output_restrict(output, input->st_mode, input->st_gid);
    tk_atomic_file *file = output->raw.atomic;
    if (!file || !file->old.st_mode || !file->old.st_size)
        return false;
    bool may_replace = S_ISFIFO(input->st_mode) || S_ISSOCK(input->st_mode) ||
                       (input->st_dev == file->old.st_dev && input->st_ino == file->old.st_ino);
    file->must_sync |= may_replace;
    return may_replace;
}

tracekit_status tk_output_close(tk_output *output, tk_error *error)
{
    TK_TRY(drain(output, TK_CODEC_END, error));
    return tk_raw_output_close(&output->raw, error);
}

void tk_output_remove_partial(const tk_output *output)
{
    if (output)
        tk_atomic_file_remove_partial(output->raw.atomic);
}

void tk_output_free(tk_output *output)
{
    if (!output)
        return;
    tk_background_stop(output->background);
    tk_compressor_free(output->compressor);
    tk_raw_output_free(&output->raw);
    free(output);
}

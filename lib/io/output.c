#include "io/output.h"

#include <stdlib.h>

#include "base/workers.h"
#include "io/compressor.h"
#include "io/raw_output.h"

/* Below this size, waking a thread costs more than it saves. */
#define WORTH_A_THREAD TK_KIB(32)

/* Plain bytes that a thread writes while the caller makes the next. */
typedef struct write_job {
    tk_job job;
    tk_raw_output *raw;
    tk_buffer bytes;
    tk_error error;
} write_job;

struct tk_output {
    tk_raw_output raw;
    tk_compressor *compressor;
    tk_workers workers;
    write_job writing;
};

static void run_write(tk_job *job)
{
    write_job *writing = (write_job *)job;
    tk_raw_output_write(writing->raw, writing->bytes.data, writing->bytes.size, &writing->error);
}

static tracekit_status set_up(tk_output *output, const tk_destination *destination,
                              const char *name, tk_output_settings settings, tk_error *error)
{
    bool has_callback = !destination->path && destination->write;
    tk_workers_init(&output->workers, settings.jobs > 1 && !has_callback);
    output->writing = (write_job){.job.run = run_write, .raw = &output->raw};
    if (settings.compression != TRACEKIT_COMPRESSION_NONE) {
        const tk_codec *codec = settings.compression == tk_gzip.compression ? &tk_gzip : &tk_zstd;
        TK_TRY(tk_compressor_new(codec, settings.level, settings.jobs, &output->raw,
                                 &output->compressor, error));
    }
    return tk_raw_output_open(&output->raw, destination, name, settings.atomic, error);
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

static tracekit_status catch_up(tk_output *output, tk_error *error)
{
    tk_workers_take(&output->workers, true);
    return output->writing.error.status ? tk_fail_like(error, &output->writing.error) : TRACEKIT_OK;
}

static tracekit_status write_plain(tk_output *output, tk_buffer *bytes, tk_error *error)
{
    TK_TRY(catch_up(output, error));
    if (bytes->size < WORTH_A_THREAD || output->workers.most_threads == 0)
        return tk_raw_output_write(&output->raw, bytes->data, bytes->size, error);
    tk_buffer spent = output->writing.bytes;
    output->writing.bytes = *bytes;
    *bytes = spent;
    tk_workers_add(&output->workers, &output->writing.job);
    return TRACEKIT_OK;
}

tracekit_status tk_output_write(tk_output *output, tk_buffer *bytes, tk_error *error)
{
    if (bytes->failed)
        return tk_fail_memory(error);
    TK_TRY(output->compressor ? tk_compressor_write(output->compressor, tk_buffer_str(bytes), error)
                              : write_plain(output, bytes, error));
    bytes->size = 0;
    return TRACEKIT_OK;
}

tracekit_status tk_output_end_part(tk_output *output, tk_buffer *bytes, tk_error *error)
{
    TK_TRY(tk_output_write(output, bytes, error));
    return output->compressor ? tk_compressor_end_part(output->compressor, error) : TRACEKIT_OK;
}

tracekit_status tk_output_flush(tk_output *output, tk_error *error)
{
    return output->compressor ? tk_compressor_flush(output->compressor, error)
                              : catch_up(output, error);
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
    TK_TRY(output->compressor ? tk_compressor_finish(output->compressor, error)
                              : catch_up(output, error));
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
    tk_workers_free(&output->workers);
    tk_buffer_free(&output->writing.bytes);
    tk_compressor_free(output->compressor);
    tk_raw_output_free(&output->raw);
    free(output);
}

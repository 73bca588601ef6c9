#include <errno.h>
#include <stdlib.h>

#include <tracekit/report_file.h>

#include "io/output.h"

struct tracekit_report_file {
    tk_output *output;
    tk_buffer bytes;
    tk_error error;
    bool closed;
    char path[];
};

tracekit_report_file *tracekit_report_file_open(const char *path)
{
    size_t size = path ? strlen(path) : 0;
    tracekit_report_file *file = calloc(1, sizeof *file + size + 1);
    if (!file)
        return NULL;
    if (size == 0) {
        tk_fail(&file->error, TRACEKIT_ERROR_USAGE, "a report's file needs a name");
        return file;
    }
    memcpy(file->path, path, size + 1);
    tk_output_settings settings = {
        .compression = TK_MAX(tracekit_compression_of_name(path), TRACEKIT_COMPRESSION_NONE),
        .atomic = true};
    tk_output_open(&(tk_destination){.path = file->path}, file->path, settings, &file->output,
                   &file->error);
    return file;
}

static tracekit_status check_open(tracekit_report_file *file)
{
    if (file && file->closed)
        tk_fail(&file->error, TRACEKIT_ERROR_USAGE, "%s is closed", file->path);
    return tracekit_report_file_status(file);
}

void tracekit_report_file_restrict(tracekit_report_file *file, uint32_t mode, uint32_t group)
{
    if (file && file->output)
        tk_output_restrict(file->output, mode, group);
}

bool tracekit_to_report_file(void *file, const void *data, size_t size)
{
    tracekit_report_file *to = file;
    tracekit_status status = check_open(to);
    if (status != TRACEKIT_OK) {
        errno = status == TRACEKIT_ERROR_MEMORY ? ENOMEM : EBADF;
        return false;
    }
    tk_buffer_add(&to->bytes, data, size);
    return tk_output_write(to->output, &to->bytes, &to->error) == TRACEKIT_OK;
}

tracekit_status tracekit_report_file_close(tracekit_report_file *file)
{
    TK_TRY(check_open(file));
    file->closed = true;
    return tk_output_close(file->output, &file->error);
}

tracekit_status tracekit_report_file_status(const tracekit_report_file *file)
{
    return file ? file->error.status : TRACEKIT_ERROR_MEMORY;
}

const char *tracekit_report_file_message(const tracekit_report_file *file)
{
    return file ? file->error.message : tracekit_status_text(TRACEKIT_ERROR_MEMORY);
}

void tracekit_report_file_remove_partial(const tracekit_report_file *file)
{
    if (file)
        tk_output_remove_partial(file->output);
}

void tracekit_report_file_free(tracekit_report_file *file)
{
    if (!file)
        return;
    tk_output_free(file->output);
    tk_buffer_free(&file->bytes);
    free(file);
}

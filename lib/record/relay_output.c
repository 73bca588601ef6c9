#include "record/relay_output.h"

#include <errno.h>

#include "formats/writer.h"
#include "io/descriptor.h"
#include "model/source.h"
#include "record/core/system.h"

enum {
    /* Small enough that a slow reader of a pipe is seen to make progress. */
    LARGEST_WRITE = 64 * 1024
};

static bool beat(tk_relay_output *output)
{
    TK_STORE(output->heartbeat, output->heartbeat + 1);
    errno = ECANCELED;
    return !TK_LOAD(output->is_abandoned);
}

/* Bytes left in a stream's buffer would be written again by a forked child. */
static bool write_piece(tk_relay_output *output, const char *data, size_t size)
{
    int fd = output->stream ? fileno(output->stream) : tk_trace_file_reach(&output->file);
    if (fd >= 0)
        return tk_write_all(fd, data, size);
    return output->stream && fwrite(data, 1, size, output->stream) == size &&
           fflush(output->stream) == 0;
}

static bool write_bytes(void *context, const void *data, size_t size)
{
    for (size_t at = 0; at < size; at += LARGEST_WRITE) {
        if (!beat(context) || !write_piece(context, (const char *)data + at,
                                           TK_MIN(size - at, (size_t)LARGEST_WRITE)))
            return false;
    }
    return true;
}

static bool check_writer(tk_relay_output *output)
{
    if (!output->writer)
        return tk_fail_memory(&output->error) == TRACEKIT_OK;
    return tk_fail_like(&output->error, tk_writer_error(output->writer)) == TRACEKIT_OK;
}

static bool open_writer(tk_relay_output *output)
{
    if (!output->writer) {
        output->options.keep_order = true;
        output->options.jobs = 1;
        output->writer = tracekit_write_with(write_bytes, output,
                                             output->stream ? "the stream" : output->file.path,
                                             &output->options);
    }
    return check_writer(output);
}

static bool deliver(tk_relay_output *output, const tk_batch *batch)
{
    if (!output->sink) {
        tk_writer_write(output->writer, batch);
        return check_writer(output);
    }
    for (size_t i = 0; i < batch->events.count; i++) {
        const tk_event *event = &batch->events.items[i];
        if (!beat(output) || !output->sink(output->context, event)) {
            tk_fail(&output->error, TRACEKIT_ERROR_CANCELLED, "the sink ended the recording");
            return false;
        }
        output->delivered += tk_event_is_timed(event);
    }
    return true;
}

bool tk_relay_output_write(tk_relay_output *output, tk_str trace)
{
    output->delivered = 0;
    if (output->error.status || (!output->sink && !open_writer(output)))
        return false;
    tk_options options = *tk_options_or_default(NULL);
    options.max_event_size = SIZE_MAX / 2;
    tk_source *source = tracekit_read_memory(trace.data, trace.size, "the recording", &options);
    if (!source)
        return tk_fail_memory(&output->error) == TRACEKIT_OK;
    tk_batch batch = {0};
    while (tk_pull(source, &batch) == TRACEKIT_OK && deliver(output, &batch))
        beat(output);
    tk_fail_like(&output->error, &source->error);
    tk_batch_free(&batch);
    tracekit_source_free(source);
    return output->error.status == TRACEKIT_OK;
}

bool tk_relay_output_flush(tk_relay_output *output)
{
    if (output->writer && !output->error.status) {
        tracekit_writer_flush(output->writer);
        check_writer(output);
    }
    return output->error.status == TRACEKIT_OK;
}

bool tk_relay_output_close(tk_relay_output *output)
{
    if (output->writer) {
        tracekit_writer_close(output->writer);
        check_writer(output);
    }
    tracekit_writer_free(output->writer);
    output->writer = NULL;
    bool is_complete = output->error.status == TRACEKIT_OK;
    if (!output->sink && !output->stream)
        tk_trace_file_close(&output->file, is_complete);
    return is_complete;
}

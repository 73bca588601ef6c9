#include "record/outlet.h"

#include <errno.h>

#include "formats/writer.h"
#include "io/descriptor.h"
#include "model/source.h"
#include "record/core/system.h"

enum {
    /* Small enough that a slow reader of a pipe is seen to make progress. */
    LARGEST_WRITE = 64 * 1024
};

static bool beat(tk_outlet *outlet)
{
    TK_STORE(outlet->heartbeat, outlet->heartbeat + 1);
    errno = ECANCELED;
    return !TK_LOAD(outlet->is_abandoned);
}

/* Bytes left in a stream's buffer would be written again by a forked child. */
static bool write_piece(tk_outlet *outlet, const char *data, size_t size)
{
    int fd = outlet->stream ? fileno(outlet->stream) : tk_trace_file_reach(&outlet->file);
    if (fd >= 0)
        return tk_write_all(fd, data, size);
    return outlet->stream && fwrite(data, 1, size, outlet->stream) == size &&
           fflush(outlet->stream) == 0;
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

static bool check_writer(tk_outlet *outlet)
{
    if (!outlet->writer)
        return tk_fail_memory(&outlet->error) == TRACEKIT_OK;
    return tk_fail_like(&outlet->error, tk_writer_error(outlet->writer)) == TRACEKIT_OK;
}

static bool open_writer(tk_outlet *outlet)
{
    if (!outlet->writer) {
        outlet->options.keep_order = true;
        outlet->options.jobs = 1;
        outlet->writer = tracekit_write_with(write_bytes, outlet,
                                             outlet->stream ? "the stream" : outlet->file.path,
                                             &outlet->options);
    }
    return check_writer(outlet);
}

static bool deliver(tk_outlet *outlet, const tk_batch *batch)
{
    if (!outlet->sink) {
        tk_writer_write(outlet->writer, batch);
        return check_writer(outlet);
    }
    for (size_t i = 0; i < batch->events.count; i++) {
        const tk_event *event = &batch->events.items[i];
        if (!beat(outlet) || !outlet->sink(outlet->context, event)) {
            tk_fail(&outlet->error, TRACEKIT_ERROR_CANCELLED, "the sink ended the recording");
            return false;
        }
        outlet->delivered += tk_event_is_timed(event);
    }
    return true;
}

bool tk_outlet_write(tk_outlet *outlet, tk_str trace)
{
    outlet->delivered = 0;
    if (outlet->error.status || (!outlet->sink && !open_writer(outlet)))
        return false;
    tk_options options = *tk_options_or_default(NULL);
    options.max_event_size = SIZE_MAX / 2;
    tk_source *source = tracekit_read_memory(trace.data, trace.size, "the recording", &options);
    if (!source)
        return tk_fail_memory(&outlet->error) == TRACEKIT_OK;
    tk_batch batch = {0};
    while (tk_pull(source, &batch) == TRACEKIT_OK && deliver(outlet, &batch))
        beat(outlet);
    tk_fail_like(&outlet->error, &source->error);
    tk_batch_free(&batch);
    tracekit_source_free(source);
    return outlet->error.status == TRACEKIT_OK;
}

bool tk_outlet_flush(tk_outlet *outlet)
{
    if (outlet->writer && !outlet->error.status) {
        tracekit_writer_flush(outlet->writer);
        check_writer(outlet);
    }
    return outlet->error.status == TRACEKIT_OK;
}

bool tk_outlet_close(tk_outlet *outlet)
{
    if (outlet->writer) {
        tracekit_writer_close(outlet->writer);
        check_writer(outlet);
    }
    tracekit_writer_free(outlet->writer);
    outlet->writer = NULL;
    bool is_complete = outlet->error.status == TRACEKIT_OK;
    if (!outlet->sink && !outlet->stream)
        tk_trace_file_close(&outlet->file, is_complete);
    return is_complete;
}

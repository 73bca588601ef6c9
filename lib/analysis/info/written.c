#include "analysis/info/written.h"

#include <errno.h>

#include <tracekit/writer.h>

#include "formats/writer.h"

static bool write_bytes(void *context, const void *data, size_t size)
{
    tk_written *written = context;
    return tk_spool_append(written->spool, data, size, written->error) == TRACEKIT_OK;
}

static ptrdiff_t read_bytes(void *context, void *buffer, size_t size)
{
    tk_written *written = context;
    size = (size_t)TK_MIN((uint64_t)size, tk_spool_size(written->spool) - written->offset);
    if (tk_spool_read(written->spool, written->offset, buffer, size, written->error)) {
        errno = EIO;
        return -1;
    }
    written->offset += size;
    return (ptrdiff_t)size;
}

tk_source *tk_write_and_reread(tk_written *written, tk_source *source, tk_error *error)
{
    /* Nobody keeps this file, so what a writer or a reader says of it would mislead. */
    tk_options options = source->options;
    options.notice_handler = NULL;
    options.format = tracekit_format_for_writing(tracekit_source_format(source));
    options.compression = TRACEKIT_COMPRESSION_NONE;
    options.time_unit = TRACEKIT_TIME_UNIT_US;
    options.strict = options.plain = false;
    *written = (tk_written){tk_spool_new(options.memory / 4, tk_temp_dir(&options)), 0, error};
    tracekit_writer *writer =
        written->spool ? tracekit_write_with(write_bytes, written, source->name, &options) : NULL;
    tk_source *reader =
        writer ? tracekit_read_with(read_bytes, written, source->name, &options) : NULL;
    if (!reader) {
        tk_fail_memory(error);
    } else if (tk_fail_like(error, &source->error) == TRACEKIT_OK) {
        tracekit_writer_close_with(writer, source);
        tk_fail_like(error, tk_writer_error(writer));
        reader->read.cut = tracekit_source_was_cut(source);
        reader->read.damaged = tracekit_source_was_damaged(source);
    }
    tracekit_writer_free(writer);
    tracekit_source_free(source);
    if (!error->status)
        return reader;
    tracekit_source_free(reader);
    return NULL;
}

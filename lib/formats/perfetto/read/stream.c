#include "formats/perfetto/read/stream.h"

enum {
    GAP = 0, /* in place of the size of a piece */
    SKIP_SIZE = 32 * 1024
};

static tracekit_status record(tk_pb_stream *stream, const char *data, uint32_t size,
                              tk_error *error)
{
    TK_TRY(tk_spool_append(stream->spool, &size, sizeof size, error));
    return size ? tk_spool_append(stream->spool, data, size, error) : TRACEKIT_OK;
}

static tracekit_status replay(tk_pb_stream *stream, char *buffer, size_t size, size_t *got,
                              tk_error *error)
{
    uint32_t *left = &stream->left_in_piece;
    if (!*left && stream->replayed < tk_spool_size(stream->spool)) {
        TK_TRY(tk_spool_read(stream->spool, stream->replayed, left, sizeof *left, error));
        stream->replayed += *left == GAP ? 0 : sizeof *left;
    }
    size = TK_MIN(size, *left);
    if (size)
        TK_TRY(tk_spool_read(stream->spool, stream->replayed, buffer, size, error));
    stream->replayed += size;
    *left -= (uint32_t)size;
    *got = size;
    return TRACEKIT_OK;
}

tracekit_status tk_pb_stream_read(tk_pb_stream *stream, char *buffer, size_t size, size_t *got,
                                  tk_error *error)
{
    *got = 0;
    if (stream->is_replaying)
        return replay(stream, buffer, size, got, error);
    TK_TRY(tk_input_read(stream->input, buffer, size, got, error));
    stream->position += *got;
    return stream->spool && *got ? record(stream, buffer, (uint32_t)*got, error) : TRACEKIT_OK;
}

bool tk_pb_stream_resume(tk_pb_stream *stream, tk_error *error)
{
    if (stream->is_replaying) {
        bool is_at_gap = stream->replayed < tk_spool_size(stream->spool);
        stream->replayed += is_at_gap ? sizeof stream->left_in_piece : 0;
        return is_at_gap;
    }
    if (!tk_input_resume(stream->input))
        return false;
    stream->position++;
    return !stream->spool || record(stream, NULL, GAP, error) == TRACEKIT_OK;
}

tracekit_status tk_pb_stream_mark(tk_pb_stream *stream, tk_error *error)
{
    uint64_t zeros;
    stream->mark = stream->position;
    /* A rewind would not repeat the search that found a damaged input's first bytes. */
    if (tk_input_is_seekable(stream->input) && !tk_input_lost_start(stream->input, &zeros))
        return TRACEKIT_OK;
    stream->spool = tk_spool_new(stream->options->memory / 8, tk_temp_dir(stream->options));
    return stream->spool ? TRACEKIT_OK : tk_fail_memory(error);
}

tracekit_status tk_pb_stream_return(tk_pb_stream *stream, tk_error *error)
{
    stream->is_replaying = stream->spool;
    if (stream->spool || stream->position == stream->mark)
        return TRACEKIT_OK;
    TK_TRY(tk_input_rewind(stream->input, error));
    for (stream->position = 0; stream->position < stream->mark;) {
        char skipped[SKIP_SIZE];
        size_t size = (size_t)TK_MIN(sizeof skipped, stream->mark - stream->position);
        size_t got;
        TK_TRY(tk_pb_stream_read(stream, skipped, size, &got, error));
        if (!got && !tk_pb_stream_resume(stream, error))
            break;
    }
    return error->status;
}

void tk_pb_stream_free(tk_pb_stream *stream)
{
    tk_spool_free(stream->spool);
}

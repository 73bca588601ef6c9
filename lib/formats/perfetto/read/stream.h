/* The bytes of an input, with a way to read on to their end and then come back. */
#ifndef TK_FORMATS_PERFETTO_READ_STREAM_H
#define TK_FORMATS_PERFETTO_READ_STREAM_H

#include "io/input.h"
#include "io/spool.h"
#include "model/options.h"

/* Set the first two members, and zero the rest. */
typedef struct tk_pb_stream {
    tk_input *input;
    const tk_options *options;
    uint64_t position; /* the bytes and gaps that have been passed */
    uint64_t mark;

    /* What was read past the mark, if the input cannot be rewound: pieces, each after its size. */
    tk_spool *spool;
    bool is_replaying;
    uint64_t replayed;
    uint32_t left_in_piece;
} tk_pb_stream;

/* As tk_input_read and tk_input_resume. */
tracekit_status tk_pb_stream_read(tk_pb_stream *stream, char *buffer, size_t size, size_t *got,
                                  tk_error *error);
bool tk_pb_stream_resume(tk_pb_stream *stream, tk_error *error);

/* Whether a read may have to wait for a producer. */
static inline bool tk_pb_stream_is_live(const tk_pb_stream *stream)
{
    return !stream->spool && !tk_input_is_seekable(stream->input);
}

/* Once in a stream's life: notes the place, and returns to it after the end has been read. */
tracekit_status tk_pb_stream_mark(tk_pb_stream *stream, tk_error *error);
tracekit_status tk_pb_stream_return(tk_pb_stream *stream, tk_error *error);

void tk_pb_stream_free(tk_pb_stream *stream);

#endif

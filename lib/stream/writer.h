/* The writer as operations use it. */
#ifndef TK_STREAM_WRITER_H
#define TK_STREAM_WRITER_H

#include <tracekit/writer.h>

#include "model/batch.h"

/* Before the first event: they will come as a sort gives them, so the writer needs none. */
void tk_writer_expect_sorted(tracekit_writer *writer);

/* Writes the batch's events, which stay the caller's. */
tracekit_status tk_writer_write(tracekit_writer *writer, const tk_batch *batch);

/* Bytes so far before compression, without the few that a close adds. A sorting writer has none. */
uint64_t tk_writer_size(const tracekit_writer *writer);

const tk_error *tk_writer_error(const tracekit_writer *writer);

#endif

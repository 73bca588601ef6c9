/* The writer as operations use it. */
#ifndef TK_FORMATS_WRITER_H
#define TK_FORMATS_WRITER_H

#include <tracekit/writer.h>

#include "model/batch.h"

/* Writes the batch's events, which stay the caller's. */
tracekit_status tk_writer_write(tracekit_writer *writer, const tk_batch *batch);

/* Makes a file that the writer has opened its owner's alone. Accepts NULL. */
void tk_writer_keep_private(tracekit_writer *writer);

const tk_error *tk_writer_error(const tracekit_writer *writer);

#endif

/* FXT that is already encoded, put before all that a sorting writer will write at its close. */
#ifndef TK_FORMATS_PREFACE_H
#define TK_FORMATS_PREFACE_H

#include <tracekit/writer.h>

#include "base/buffer.h"

bool tk_writer_takes_preface(const tracekit_writer *writer);

/* Takes whole records, which start with a magic one, and leaves the buffer empty. Errors stay. */
void tk_writer_add_preface(tracekit_writer *writer, tk_buffer *records);

#endif

/*
 * The sink for outputs that cannot be mapped. Thread buffers fill chunks in memory, and a thread of
 * the recorder's reads them as FXT and passes their events to an output.
 */
#ifndef TK_RECORD_RELAY_H
#define TK_RECORD_RELAY_H

#include "record/core/sink.h"
#include "record/relay_output.h"

/* Needs the lock. It takes over the output if it succeeds. */
const tk_sink *tk_relay_open(const tk_relay_output *output, tk_error *error);

#endif

/*
 * The sink for outputs that cannot be mapped. Lanes fill chunks in memory, and a thread of the
 * recorder's reads them as FXT and passes their events to an outlet.
 */
#ifndef TK_RECORD_RELAY_H
#define TK_RECORD_RELAY_H

#include "record/core/sink.h"
#include "record/outlet.h"

/* Needs the lock. It takes over the outlet if it succeeds. */
const tk_sink *tk_relay_open(const tk_outlet *outlet, tk_error *error);

#endif

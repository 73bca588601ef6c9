/* How a trace spells what the recorder and the sampler add to it. */
#ifndef TK_MODEL_RECORDED_H
#define TK_MODEL_RECORDED_H

#include "base/number_parse.h"

/* The FXT provider of the recorder's own records. */
#define TK_RECORDER_PROVIDER "tracekit-record"

/* An instant with the "count" of the events that a recording lost. */
#define TK_LOSS_CATEGORY "tracekit"
#define TK_LOSS_NAME "events lost"

/* An empty FXT blob of this name says that a flight recorder has dropped its oldest events. */
#define TK_RING_WRAPPED_NAME "tracekit.ring_wrapped"

/* An instant named by the interrupted function, with "weight" and maybe "activity". */
#define TK_SAMPLE_CATEGORY "tracekit.sample"

/* An instant named by a hit counter, with the "count" of its new hits. */
#define TK_HITS_CATEGORY "tracekit.hits"

/* A span of -finstrument-functions, named by its address, "0x...", until the launch resolves it. */
#define TK_FUNCTION_CATEGORY "function"

/* The address that a name such as "0x401136" spells, or 0. */
static inline uint64_t tk_address_in(tk_str name)
{
    uint64_t address = 0;
    return tk_str_starts_with(name, TK_STR("0x")) && tk_parse_hex(name, &address) ? address : 0;
}

#endif

/* A number of events, and the bytes that they take in the input. */
#ifndef TK_ANALYSIS_INFO_TALLY_H
#define TK_ANALYSIS_INFO_TALLY_H

#include <stdint.h>

typedef struct tk_tally {
    uint64_t events;
    uint64_t bytes;
} tk_tally;

static inline void tk_tally_add(tk_tally *sum, tk_tally part)
{
    sum->events += part.events;
    sum->bytes += part.bytes;
}

#endif

/* The interface of a format's reading half. */
#ifndef TK_MODEL_DECODER_H
#define TK_MODEL_DECODER_H

#include "base/error.h"
#include "model/batch.h"
#include "model/options.h"

/* An argument takes 40 bytes for as few as 6 of input, so their number needs a limit too. */
enum {
    TK_MOST_ARGS = 1000000
};

typedef struct tk_decoder tk_decoder;

/* The first member of each format's decoder. */
struct tk_decoder {
    /*
     * Fills an empty batch with events and diagnostics, which are valid whatever it returns. It
     * waits for input only while the batch has no event.
     */
    tracekit_status (*decode)(tk_decoder *decoder, tk_batch *batch, tk_error *error);
    void (*free)(tk_decoder *decoder);
    tracekit_format format; /* of the variant that it has found, if it has several */
    bool has_threads;       /* of its own, so the reader does not prefetch */
    bool gives_lengths;     /* set a begin's length where the file has it */
    bool met_other_format;  /* see tk_read_facts */
    tk_place end;           /* of the input, once `decode` has given TRACEKIT_EOF */
};

static inline tracekit_status tk_fail_event_size(tk_error *error, const char *name, tk_place place,
                                                 size_t limit)
{
    return tk_fail_at(error, TRACEKIT_ERROR_LIMIT, name, place,
                      "an event is larger than the limit of %zu bytes; if the file is valid, raise "
                      "--max-event-size",
                      limit);
}

#endif

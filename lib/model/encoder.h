/* The interface of a format's writing half. */
#ifndef TK_MODEL_ENCODER_H
#define TK_MODEL_ENCODER_H

#include <stddef.h>

#include "base/buffer.h"
#include "base/error.h"
#include "io/output.h"
#include "model/batch.h"
#include "model/options.h"

/* The bytes do not depend on how the events are split over calls. */
typedef struct tk_encoder tk_encoder;

/* The first member of each format's encoder. */
struct tk_encoder {
    /* Both add to `out`, which then ends after a whole event. */
    tracekit_status (*encode)(tk_encoder *encoder, const tk_event *events, size_t count,
                              tk_buffer *out, tk_error *error);
    tracekit_status (*finish)(tk_encoder *encoder, tk_buffer *out, tk_error *error);
    void (*free)(tk_encoder *encoder);
    /*
     * Like `encode`, but it may take the batch's events over, and encode them on other threads
     * until the next call of `encode`. May be NULL.
     */
    tracekit_status (*take)(tk_encoder *encoder, tk_batch *batch, tk_buffer *out, tk_error *error);

    /* The writer sets these. */
    tk_output *output; /* where `out` goes, to write ahead; NULL while sizes are measured */
    bool doubts_order; /* events were lost from an input that was taken to be sorted */
};

static inline tracekit_status tk_fail_in_member(tk_error *error)
{
    return tk_fail(error, TRACEKIT_ERROR_USAGE, "a top-level member lacks its last piece");
}

#endif

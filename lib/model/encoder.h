/* The interface of a format's writing half. */
#ifndef TK_MODEL_ENCODER_H
#define TK_MODEL_ENCODER_H

#include <stddef.h>

#include "base/buffer.h"
#include "base/error.h"
#include "model/event.h"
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
};

static inline tracekit_status tk_fail_in_member(tk_error *error)
{
    return tk_fail(error, TRACEKIT_ERROR_USAGE, "a top-level member lacks its last piece");
}

#endif

/* Writing FXT: standard records that display well, and blobs for what they cannot say. */
#ifndef TK_FORMATS_FXT_ENCODER_H
#define TK_FORMATS_FXT_ENCODER_H

#include "model/encoder.h"

/* NULL if there is no memory. */
tk_encoder *tk_fxt_encoder_new(tracekit_format format, bool sorted, const tk_options *options);

/*
 * Adds one event, or a member of one piece, as records that use no table and leave no state, so
 * that they can stand anywhere in any file. Only string records may come between them.
 * If `out` grows in an arena, no other memory is taken.
 */
tracekit_status tk_fxt_encode_standalone(const tk_event *event, tk_buffer *out, tk_error *error);

#endif
